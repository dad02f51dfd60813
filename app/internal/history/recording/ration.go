package recording

import (
	"time"

	"golang.org/x/time/rate"

	"github.com/screenrelay/screenrelay/internal/picture"
)

const (
	// Films may use up an archive's limit in this time, and a fiftieth of it at once.
	rationPeriod, rationShare = 24 * time.Hour, 50
	// slowestPace still keeps each action apart from the next.
	slowestPace = time.Second
)

// A ration slows the recording of a long film, or one advertisement would push the whole night out of an archive.
type ration struct{ bytes *rate.Limiter }

func newRation(limit int64) *ration {
	return &ration{rate.NewLimiter(rate.Limit(float64(limit)/rationPeriod.Seconds()), int(limit/rationShare))}
}

// pauseAfter returns how long to wait after a patch. A nil ration never asks for a pause.
func (r *ration) pauseAfter(patch *picture.Patch) time.Duration {
	bytes := 0
	for i := range patch.Ops {
		if patch.Ops[i].Lossy() {
			bytes += patch.Ops[i].Cost()
		}
	}
	if r == nil || bytes == 0 || r.bytes.AllowN(time.Now(), bytes) {
		return 0
	}
	return slowestPace
}
