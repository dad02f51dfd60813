package pace

import "time"

// roundTripPeriod is how long a low round trip is believed without being seen again.
const roundTripPeriod = 5 * time.Second

// roundTrip is the least delay seen. Only messages that met no queue can raise it, or our own queue would.
type roundTrip struct {
	least     time.Duration
	unqueued  time.Duration // the least of this period's messages that met none
	periodEnd time.Time
}

func (r *roundTrip) observe(sample time.Duration, unqueued bool, now time.Time) {
	sample = max(sample, time.Microsecond)
	if r.least == 0 || sample < r.least {
		r.least, r.unqueued, r.periodEnd = sample, 0, now.Add(roundTripPeriod)
		return
	}
	if !unqueued {
		return
	}
	// It takes two samples to raise it, since one may have been lost and sent again.
	if r.unqueued != 0 && now.After(r.periodEnd) {
		// A slight rise is more likely a busy viewer, and believing it would overestimate the rate.
		if risen := min(r.unqueued, sample); risen > r.least+r.least/4 {
			r.least = risen
		}
		r.unqueued, r.periodEnd = 0, now.Add(roundTripPeriod)
	} else if r.unqueued == 0 || sample < r.unqueued {
		r.unqueued = sample
	}
}
