// Package pace decides when a viewer's link has room, and for how much, from its acknowledgements alone.
package pace

import (
	"math/bits"
	"time"
)

const (
	maxFlights = 64
	// lead is how much may wait at the bottleneck when the next message is sent: enough to keep it busy.
	lead = 10 * time.Millisecond
	// unreportedLead is for a viewer whose time to paint is unknown, and so looks like a queue.
	unreportedLead = 60 * time.Millisecond
	// gain makes up for a rate that is never estimated too high, and lets the estimate rise.
	gain = 1.1
	// slice is how long one message may occupy the link, and so delay an echo. Budget allows more on a long round trip.
	slice = 30 * time.Millisecond
	// The window exceeds a round trip by slack, or by half a long round trip, to keep the link busy while an acknowledgement is
	// late. More would only add to the queue when the link slows.
	slack = 40 * time.Millisecond
	// maxHeld is how long a viewer may take to paint. Beyond that it is the bottleneck, and is paced like one.
	maxHeld = 80 * time.Millisecond

	// Until its rate is measured, a link gets a window at once, in a few messages. That is mostly its first picture,
	// and messages spaced at a guessed rate would only measure the guess.
	firstBudget = 8 << 10

	minBudget = 2 << 10
	maxBudget = 64 << 10 // a link that earns more gets no limit
	minWindow = 24 << 10
)

// A Flight is a message on its way.
type Flight struct {
	Bytes  int
	SentAt time.Time
	ReadAt time.Time // when its pixels came from the upstream; zero if it brings no change

	alone bool // nothing was ahead of it
	acked bool
}

// A Pacer models one link as a bottleneck of some rate behind a round trip. The zero value is ready;
// it is not safe for concurrent use.
type Pacer struct {
	flights      [maxFlights]Flight
	oldest, sent uint32 // messages oldest+1 to sent may be in flight
	inFlight     int
	freeAt       time.Time     // when the bottleneck will have passed all that was sent
	held         time.Duration // how long the viewer takes to paint, smoothed
	unreported   bool          // it does not say

	roundTrip roundTrip
	rate      rate
	recheck   recheck
	opening   opening
}

// RoundTrip is the path's delay without queues, or 0 before the first acknowledgement.
func (p *Pacer) RoundTrip() time.Duration { return p.roundTrip.least }

// Rate is the bottleneck's speed in bytes a second. A still screen leaves it as it was.
func (p *Pacer) Rate() float64 { return p.rate.value(p.roundTrip.least) }

func (p *Pacer) duration(bytes int) time.Duration {
	return time.Duration(float64(bytes) / (gain * p.Rate()) * float64(time.Second))
}

// Budget is the size to aim for in the next message, 0 for no limit. It is a power of two, so that similar links share it.
func (p *Pacer) Budget() int {
	bytes := int(p.Rate() * max(slice, p.roundTrip.least/3).Seconds() * 1.4)
	if !p.rate.measured() {
		bytes = max(bytes, firstBudget)
	}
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
	if p.sent-p.oldest == maxFlights || p.inFlight >= p.window() || p.recheck.active() {
		return false, 0
	}
	if !p.rate.measured() {
		return true, 0
	}
	wait = p.freeAt.Sub(now) - lead
	if p.unreported {
		wait = p.freeAt.Sub(now) - unreportedLead
	}
	return wait <= 0, max(wait, 0)
}

// window bounds the bytes in flight. When a link slows, what exceeds its queue is lost, and the rest delays every picture. So
// minWindow, which a slow link needs to carry a few messages at once, fades out on a link whose slack holds as many.
func (p *Pacer) window() int {
	spare := int(p.Rate() * max(p.roundTrip.least/2, slack).Seconds())
	return int(p.Rate()*(p.roundTrip.least+p.held).Seconds()) + max(spare, minWindow+min(spare, minWindow))
}

// RoomForEcho reports whether a message too small to matter to the link may be sent, whatever Room says.
func (p *Pacer) RoomForEcho() bool { return p.sent-p.oldest < maxFlights/2 && !p.recheck.active() }

// WantsPing reports whether the next message that there is room for should be empty, to time the round trip.
func (p *Pacer) WantsPing() bool { return p.recheck.active() || p.opening.due }

// Sent records a message and returns its number, counting from 1.
func (p *Pacer) Sent(f Flight) uint32 {
	if p.sent-p.oldest == maxFlights {
		p.land(p.oldest + 1) // sent without asking for room: the oldest is no longer timed
	}
	f.alone, p.opening.due = p.sent == p.oldest, false
	if f.alone && p.recheck.active() {
		p.recheck.pings--
	}
	if f.alone || p.freeAt.Before(f.SentAt) {
		p.freeAt = f.SentAt
	}
	p.freeAt = p.freeAt.Add(p.duration(f.Bytes))
	p.sent++
	p.flights[p.sent%maxFlights] = f
	p.inFlight += f.Bytes
	return p.sent
}

// Acknowledge records that a message arrived, in any order. held is how long the viewer took to answer, or negative if that is
// unknown. It reports false for a message that is not in flight.
func (p *Pacer) Acknowledge(number uint32, held time.Duration, now time.Time) (Flight, bool) {
	f := p.flights[number%maxFlights]
	if number-p.oldest-1 >= p.sent-p.oldest || f.acked {
		return Flight{}, false
	}
	p.land(number)
	p.unreported = held < 0
	held = min(max(held, 0), maxHeld, now.Sub(f.SentAt))
	p.held += (held - p.held) / 8
	arrived := now.Add(-held)
	p.roundTrip.observe(arrived.Sub(f.SentAt), f.alone && f.Bytes < minSampleBytes, now)
	p.rate.observe(f, arrived, p.roundTrip.least)
	if p.recheck.observe(p.rate.best, p.Budget() == minBudget, now) {
		p.roundTrip.unqueued, p.roundTrip.periodEnd = 0, now
	}
	p.opening.observe(p.roundTrip.least, now)
	p.correctFreeAt(arrived)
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

// correctFreeAt assumes that the message just acknowledged left the bottleneck a round trip ago, and that the rest follow it.
func (p *Pacer) correctFreeAt(now time.Time) {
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
