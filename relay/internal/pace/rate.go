package pace

import (
	"cmp"
	"time"
)

const (
	// minSampleBytes is the least whose passage can be timed: below it, jitter outweighs the rate.
	minSampleBytes = 1500
	// Until its rate is measured, a link gets TCP's initial window in each round trip.
	firstBytes     = 14 << 10
	firstRoundTrip = 200 * time.Millisecond

	remembered = 16
	// A measurement lasts for this much of the link's busy time, plus three round trips.
	minMemory = 200 * time.Millisecond
	maxMemory = time.Second
)

// rate estimates the link's speed as the highest of its recent lower bounds. Bytes that were sent since some moment and are
// acknowledged now took no longer than the time between, less a round trip. Loss, a slow viewer and bunched acknowledgements can
// only lower such a bound.
type rate struct {
	recent  [remembered]delivery
	count   int
	carried int           // bytes, in all
	worked  time.Duration // how long the link has been busy: the clock by which bounds age
	lastAck time.Time
	best    float64
}

type delivery struct {
	bytes  int
	sentAt time.Time
	acked  time.Time
	worked time.Duration
	bound  float64
}

func (r *rate) measured() bool { return r.count > 0 }

func (r *rate) value(roundTrip time.Duration) float64 {
	return cmp.Or(r.best, firstBytes/cmp.Or(roundTrip, firstRoundTrip).Seconds())
}

func (r *rate) observe(f Flight, now time.Time, roundTrip time.Duration) {
	if f.Bytes < minSampleBytes {
		return
	}
	if now.Before(r.lastAck) {
		now = r.lastAck // painted out of turn: the bound must span the others' arrival too
	}
	r.worked += min(now.Sub(f.SentAt)-roundTrip, now.Sub(r.lastAck))
	r.lastAck = now
	newest := &r.recent[r.count%remembered]
	*newest = delivery{bytes: f.Bytes, sentAt: f.SentAt, acked: now, worked: r.worked}
	r.count++
	r.carried += f.Bytes

	memory := min(minMemory+3*roundTrip, maxMemory)
	margin := 100*time.Microsecond + roundTrip/32 // the round trip may be a little shorter than any seen
	// As in TCP's slow start, a link must earn belief. A new page answers late and all at once, which looks like any speed.
	credible := float64(2*max(r.carried, firstBytes)) / roundTrip.Seconds()
	bytes, since := 0, f.SentAt
	r.best = 0
	for back := range min(r.count, remembered) {
		d := &r.recent[(r.count-1-back)%remembered]
		// However old, what this message queued behind belongs in its bound.
		fresh := r.worked-d.worked <= memory
		if !fresh && d.acked.Before(f.SentAt) {
			break
		}
		if bytes += d.bytes; d.sentAt.Before(since) {
			since = d.sentAt
		}
		newest.bound = max(newest.bound, min(credible, float64(bytes)/(now.Sub(since)-roundTrip+margin).Seconds()))
		if r.best = max(r.best, newest.bound); fresh {
			r.best = max(r.best, d.bound)
		}
	}
}
