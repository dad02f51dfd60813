package pace

import (
	"slices"
	"time"
)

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
		r.least, r.unqueued, r.periodEnd = min(r.unqueued, sample), 0, now.Add(roundTripPeriod)
	} else if r.unqueued == 0 || sample < r.unqueued {
		r.unqueued = sample
	}
}

const (
	// minSampleBytes is the least whose passage can be timed: below it, jitter outweighs the rate.
	minSampleBytes = 1500
	rateSamples    = 7
	// Until there is a sample, a near viewer is taken to be fast and a far one to be slow.
	nearRoundTrip = 5 * time.Millisecond
	nearRate      = 16e6
	farRate       = 250e3
)

type sample struct {
	bytes int
	took  time.Duration
}

func (s sample) rate() float64 { return float64(s.bytes) / max(s.took, 100*time.Microsecond).Seconds() }

// rate is the median, weighted by bytes, of the last few timings. A median shrugs off the stalls that loss causes.
type rate struct {
	samples [rateSamples]sample
	count   int
	last    *sample // nil if the last message was not timed
	median  float64
}

func (r *rate) value(roundTrip time.Duration) float64 {
	switch {
	case r.count > 0:
		return r.median
	case roundTrip > 0 && roundTrip < nearRoundTrip:
		return nearRate
	default:
		return farRate
	}
}

func (r *rate) observe(bytes int, took time.Duration, queued bool) {
	s := sample{bytes, took}
	switch {
	case queued && r.last != nil && s.rate() > 4*r.last.rate():
		// Acknowledgements that were held up arrive in a clump, which says nothing unless taken whole.
		r.last.bytes += bytes
		r.last.took += took
	case bytes >= minSampleBytes:
		r.last = &r.samples[r.count%rateSamples]
		*r.last = s
		r.count++
	default:
		r.last = nil
		return
	}
	r.median = weightedMedian(r.samples)
}

func weightedMedian(samples [rateSamples]sample) float64 {
	slices.SortFunc(samples[:], func(a, b sample) int { return int(b.rate() - a.rate()) })
	total := 0
	for _, s := range samples {
		total += s.bytes
	}
	seen := 0
	for _, s := range samples {
		if seen += s.bytes; 2*seen >= total {
			return s.rate()
		}
	}
	return 0
}
