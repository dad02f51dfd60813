package pace

import (
	"cmp"
	"time"
)

const (
	// minSampleBytes is the least whose passage can be timed: below it, jitter outweighs the rate.
	minSampleBytes = 1500
	// Until there is a proof, a link is trusted with what TCP trusts it with in the first round trip.
	firstBytes     = 14 << 10
	firstRoundTrip = 200 * time.Millisecond

	remembered = 16
	// A proof of the rate lasts for this much of the link's work, and three round trips.
	minMemory = 200 * time.Millisecond
	maxMemory = time.Second
)

// rate is the highest that the link has lately proved. Bytes that were sent since some moment and are
// acknowledged now took no longer than the time between, less a round trip. Loss, a slow viewer and
// acknowledgements that come in clumps can only weaken such a proof, never flatter it.
type rate struct {
	recent  [remembered]delivery
	count   int
	worked  time.Duration // how long the link has been busy: the clock by which proofs age
	lastAck time.Time
	best    float64
}

type delivery struct {
	bytes  int
	sentAt time.Time
	acked  time.Time
	worked time.Duration
	proof  float64
}

func (r *rate) value(roundTrip time.Duration) float64 {
	return cmp.Or(r.best, firstBytes/cmp.Or(roundTrip, firstRoundTrip).Seconds())
}

func (r *rate) observe(f Flight, now time.Time, roundTrip time.Duration) {
	if f.Bytes < minSampleBytes {
		return
	}
	if now.Before(r.lastAck) {
		now = r.lastAck // painted out of turn: the proof must span the others' arrival too
	}
	r.worked += min(now.Sub(f.SentAt)-roundTrip, now.Sub(r.lastAck))
	r.lastAck = now
	newest := &r.recent[r.count%remembered]
	*newest = delivery{bytes: f.Bytes, sentAt: f.SentAt, acked: now, worked: r.worked}
	r.count++

	memory := min(minMemory+3*roundTrip, maxMemory)
	doubt := 100*time.Microsecond + roundTrip/32 // the round trip may be a little shorter than any seen
	bytes, since := 0, f.SentAt
	r.best = 0
	for back := range min(r.count, remembered) {
		d := &r.recent[(r.count-1-back)%remembered]
		// However old, what this message queued behind belongs in its proof.
		fresh := r.worked-d.worked <= memory
		if !fresh && d.acked.Before(f.SentAt) {
			break
		}
		if bytes += d.bytes; d.sentAt.Before(since) {
			since = d.sentAt
		}
		newest.proof = max(newest.proof, float64(bytes)/(now.Sub(since)-roundTrip+doubt).Seconds())
		if r.best = max(r.best, newest.proof); fresh {
			r.best = max(r.best, d.proof)
		}
	}
}
