package replay

import (
	"math"
	"time"
)

// The rates of a page's link, in bytes a second.
const (
	minRate     = 8 << 10
	DefaultRate = 200 << 10 // fits 2 Mbit/s
	// fastRate carries sharp photos at once, which takes less work than coarse ones first.
	fastRate = 1 << 20
)

// A link reckons how long the page's link is busy with what has been sent. Buffers and proxies hide that from the writer.
type link struct {
	rate   int
	freeAt time.Duration // of playing
}

func newLink(rate uint64) link { return link{rate: int(min(max(rate, minRate), math.MaxInt32))} }

// budget is the size of an update that holds the link for a fifth of a second; 0 for no limit.
func (l *link) budget() int {
	if l.rate >= fastRate {
		return 0
	}
	return l.rate / 5
}

// carry books bytes that are due at a time of the playing, and so leave no sooner than lead before it.
func (l *link) carry(bytes int, due time.Duration) {
	l.freeAt = max(l.freeAt, due-lead) + time.Duration(bytes)*time.Second/time.Duration(l.rate)
}
