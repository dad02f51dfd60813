// Package pace decides when a viewer's link has room, and for how much, from its acknowledgements alone.
package pace

import (
	"math/bits"
	"time"
)

const (
	maxFlights = 64
	// lead is how much may wait at the bottleneck when the next message is sent: enough to keep it busy.
	lead = 25 * time.Millisecond
	// slice is how long one message may occupy the link, and so how long it can delay an echo.
	slice = 50 * time.Millisecond
	// lossAllowance lets the link keep working while one lost packet is repaired.
	lossAllowance = 100 * time.Millisecond

	minBudget = 2 << 10
	maxBudget = 128 << 10 // a link that earns more gets no limit
	minWindow = 8 << 10
)

// A Flight is a message on its way.
type Flight struct {
	Bytes  int
	SentAt time.Time
	ReadAt time.Time // when its pixels came from the upstream; zero if it is no news

	alone bool // nothing was ahead of it
	acked bool
}

// A Pacer models one link as a bottleneck of some rate behind a round trip. The zero value is ready;
// it is not safe for concurrent use.
type Pacer struct {
	flights      [maxFlights]Flight
	oldest, sent uint32 // messages oldest+1 to sent may be in flight
	inFlight     int
	freeAt       time.Time // when the bottleneck will have passed all that was sent
	lastAck      time.Time

	roundTrip roundTrip
	rate      rate
}

// RoundTrip is the path's delay without queues, or 0 before the first acknowledgement.
func (p *Pacer) RoundTrip() time.Duration { return p.roundTrip.least }

// Rate is the bottleneck's speed in bytes a second. A still screen leaves it as it was.
func (p *Pacer) Rate() float64 { return p.rate.value(p.roundTrip.least) }

func (p *Pacer) duration(bytes int) time.Duration {
	return time.Duration(float64(bytes) / p.Rate() * float64(time.Second))
}

// Budget is the size to aim for in the next message, 0 for no limit. It is a power of two, so that similar links share it.
func (p *Pacer) Budget() int {
	bytes := int(p.Rate() * slice.Seconds() * 1.4)
	if bytes >= 2*maxBudget {
		return 0
	}
	return 1 << (bits.Len(uint(max(bytes, minBudget))) - 1)
}

// Room reports whether a message may be sent now. If not, wait says when to ask again; 0 means at the next acknowledgement.
func (p *Pacer) Room(now time.Time) (ok bool, wait time.Duration) {
	if p.sent == p.oldest {
		return true, 0
	}
	window := minWindow + int(p.Rate()*(2*p.roundTrip.least+lossAllowance).Seconds())
	if p.sent-p.oldest == maxFlights || p.inFlight >= window {
		return false, 0
	}
	wait = p.freeAt.Sub(now) - lead
	return wait <= 0, max(wait, 0)
}

// Sent records a message and returns its number, counting from 1.
func (p *Pacer) Sent(f Flight) uint32 {
	if p.sent-p.oldest == maxFlights {
		p.land(p.oldest + 1) // sent without asking for room: the oldest is no longer timed
	}
	f.alone = p.sent == p.oldest
	if f.alone || p.freeAt.Before(f.SentAt) {
		p.freeAt = f.SentAt
	}
	p.freeAt = p.freeAt.Add(p.duration(f.Bytes))
	p.sent++
	p.flights[p.sent%maxFlights] = f
	p.inFlight += f.Bytes
	return p.sent
}

// Acknowledge records that a message arrived, in any order. It reports false for one that is not in flight.
func (p *Pacer) Acknowledge(number uint32, now time.Time) (Flight, bool) {
	f := p.flights[number%maxFlights]
	if number-p.oldest-1 >= p.sent-p.oldest || f.acked {
		return Flight{}, false
	}
	p.land(number)
	p.roundTrip.observe(now.Sub(f.SentAt), f.alone && f.Bytes < minSampleBytes, now)

	// The bottleneck turned to this message when it got there or when the one before was through.
	began, queued := f.SentAt.Add(p.roundTrip.least), false
	if p.lastAck.After(began) {
		began, queued = p.lastAck, true
	}
	p.rate.observe(f.Bytes, now.Sub(began), queued)
	p.lastAck = now
	p.reckon(now)
	return f, true
}

func (p *Pacer) land(number uint32) {
	f := &p.flights[number%maxFlights]
	f.acked = true
	p.inFlight -= f.Bytes
	for p.oldest != p.sent && p.flights[(p.oldest+1)%maxFlights].acked {
		p.oldest++
	}
}

// reckon corrects the model: the message just acknowledged left the bottleneck a round trip ago, and the rest follow it.
func (p *Pacer) reckon(now time.Time) {
	p.freeAt = now.Add(-p.roundTrip.least)
	for n := p.oldest; n != p.sent; n++ {
		if f := &p.flights[(n+1)%maxFlights]; !f.acked {
			if p.freeAt.Before(f.SentAt) {
				p.freeAt = f.SentAt
			}
			p.freeAt = p.freeAt.Add(p.duration(f.Bytes))
		}
	}
}

// Waiting is how long the oldest message in flight has gone unacknowledged.
func (p *Pacer) Waiting(now time.Time) time.Duration {
	if p.sent == p.oldest {
		return 0
	}
	return now.Sub(p.flights[(p.oldest+1)%maxFlights].SentAt)
}
