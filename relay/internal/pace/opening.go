package pace

import "time"

const (
	openingPings = 6
	openingGap   = 300 * time.Millisecond
	// Below farRoundTrip a wrong rate is corrected before it can fill a queue.
	farRoundTrip = 40 * time.Millisecond
)

// An opening times the round trip a few more times early in a session. The first answer comes from a page that is busy loading,
// and is late. Rates are reckoned from the time beyond a round trip, so 25 ms too many can make a link seem five times as fast.
// Unlike a recheck's, these pings hold nothing back: each only goes ahead of the next message.
type opening struct {
	pings  int
	nextAt time.Time
	due    bool
}

func (o *opening) observe(roundTrip time.Duration, now time.Time) {
	if o.pings < openingPings && roundTrip >= farRoundTrip && !now.Before(o.nextAt) {
		*o = opening{pings: o.pings + 1, nextAt: now.Add(openingGap), due: true}
	}
}
