package link

import (
	"math/rand/v2"
	"sync"
	"time"
)

// queueLimit is the longest that a packet may wait at the bottleneck. One that would wait longer is dropped.
const queueLimit = 250 * time.Millisecond

// Counts say what became of a path's packets.
type Counts struct {
	Packets, Bytes int             // all that were offered
	Dropped        int             // by the full queue
	Waits          []time.Duration // in the queue, of each packet that it took

	offers []offer
}

type offer struct {
	at    time.Time
	bytes int
}

// BytesBetween adds up those of the Bytes that were offered in a span of time.
func (c Counts) BytesBetween(from, to time.Time) (bytes int) {
	for _, o := range c.offers {
		if !o.at.Before(from) && o.at.Before(to) {
			bytes += o.bytes
		}
	}
	return bytes
}

// DroppedShare is the share of packets that found the queue full.
func (c Counts) DroppedShare() float64 { return float64(c.Dropped) / float64(max(c.Packets, 1)) }

// Plus adds two counts.
func (c Counts) Plus(d Counts) Counts {
	return Counts{c.Packets + d.Packets, c.Bytes + d.Bytes, c.Dropped + d.Dropped, append(c.Waits, d.Waits...), append(c.offers, d.offers...)}
}

// A Path is one direction of a link: a queue, a bottleneck, loss, then delay. It is safe for concurrent use.
type Path struct {
	mu             sync.Mutex
	profile        Profile
	losses, bursts *rand.Rand
	freeAt         time.Time // when the queue will be empty
	burstAt        time.Time
	counts         Counts
}

// NewPath returns a path whose losses follow from the seed.
func NewPath(profile Profile, seed uint64) *Path {
	return &Path{profile: profile, losses: rand.New(rand.NewPCG(seed, 1)), bursts: rand.New(rand.NewPCG(seed, 2))}
}

// Carry takes a packet, and says whether and when it arrives. Packets stay in order.
func (p *Path) Carry(bytes int, now time.Time) (arrival time.Time, arrives bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.counts.Packets++
	p.counts.Bytes += bytes
	p.counts.offers = append(p.counts.offers, offer{now, bytes})
	wait := max(p.freeAt.Sub(now), 0)
	if wait > queueLimit {
		p.counts.Dropped++
		return time.Time{}, false
	}
	p.counts.Waits = append(p.counts.Waits, wait)
	if p.freeAt = now.Add(wait); p.profile.Rate > 0 {
		p.freeAt = p.freeAt.Add(time.Duration(float64(bytes) / p.profile.Rate * float64(time.Second)))
	}
	lost := p.losses.Float64() < p.profile.Loss || p.inBurst(p.freeAt)
	return p.freeAt.Add(p.profile.RoundTrip / 2), !lost
}

func (p *Path) inBurst(now time.Time) bool {
	if p.profile.BurstGap == 0 {
		return false
	}
	gap := func() time.Duration { return time.Duration(p.bursts.ExpFloat64() * float64(p.profile.BurstGap)) }
	if p.burstAt.IsZero() {
		p.burstAt = now.Add(gap())
	}
	for now.Sub(p.burstAt) > p.profile.Burst {
		p.burstAt = p.burstAt.Add(p.profile.Burst + gap())
	}
	return now.After(p.burstAt)
}

// Become changes the path for the packets to come.
func (p *Path) Become(profile Profile) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.profile = profile
}

// Take returns the counts since it was last called.
func (p *Path) Take() (counts Counts) {
	p.mu.Lock()
	defer p.mu.Unlock()
	counts, p.counts = p.counts, Counts{}
	return counts
}
