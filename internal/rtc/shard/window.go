package shard

import "time"

const (
	// The window holds a round trip's shards with their parity, and those whose acknowledgements a busy page owes.
	windowGain   = 1.25
	ackAllowance = 25 * time.Millisecond
	minWindow    = 8
	// A path that has overflowed its queue is left this many packets at least.
	minLimit = 4
)

// A window bounds the packets in flight. The pacer learns that a link has slowed only from whole
// messages, and until then their shards and repairs would flood it.
type window struct {
	limit int // what the path held when it last overflowed, and has earned since; 0 if it never has
	extra int // packets that a probe may send regardless
}

func (w *window) hasRoom(flights int, rate float64, p *path) bool {
	size := minWindow + int(windowGain*rate*(p.least+ackAllowance).Seconds()/MaxPacket)
	return w.extra > 0 || flights < size && (w.limit == 0 || flights < w.limit)
}

// settled takes what one acknowledgement showed, and how many packets are still in flight.
func (w *window) settled(arrived, lost, flights int, p *path) {
	switch queued := p.queued(); {
	case queued && lost > 0:
		w.limit = max(flights, minLimit)
	case !queued && w.limit > 0:
		w.limit = min(w.limit+arrived, maxFlights)
	}
}
