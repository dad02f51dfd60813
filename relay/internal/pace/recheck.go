package pace

import "time"

const (
	// collapse is the fall of the rate, lasting for collapseTime, that casts doubt on the round trip.
	collapse     = 4
	collapseTime = time.Second
)

// A recheck measures the round trip again on an empty link. A round trip that has grown looks like a queue, which lowers the
// rate again and again, and while the screen keeps moving no message travels alone to correct that.
type recheck struct {
	peak   float64 // of the rate, since the last recheck
	fellAt time.Time
	pings  int // still to be sent
}

func (r *recheck) active() bool { return r.pings > 0 }

// observe takes the rate, and whether it earns only the least budget. It reports whether a recheck begins.
func (r *recheck) observe(rate float64, starved bool, now time.Time) bool {
	switch r.peak = max(r.peak, rate); {
	case !starved || rate > r.peak/collapse:
		r.fellAt = time.Time{}
	case r.fellAt.IsZero():
		r.fellAt = now
	case now.Sub(r.fellAt) > collapseTime:
		*r = recheck{pings: 2}
		return true
	}
	return false
}
