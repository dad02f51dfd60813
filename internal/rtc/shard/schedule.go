package shard

import (
	"slices"
	"time"
)

const (
	// gain is how much faster than the link's estimated rate shards leave. The estimate is
	// made from their arrival, so it could not rise if they left no faster.
	gain    = 1.6
	minRate = 16e3
	// A burst may be this many packets, or last this long: timers are no finer.
	burstPackets = 2
	burstTime    = 2 * time.Millisecond
	// copyGap keeps a small message and its copy out of the same datagram, where both would be lost together.
	copyGap = 4 * time.Millisecond
)

// advance does what is due, and sets the timer for what comes next. The caller holds the lock.
func (s *Sender) advance(now time.Time) {
	if !s.up {
		return
	}
	if reached(s.failsAt(), now) {
		s.goDown(now)
		return
	}
	if reached(s.probesAt(), now) {
		s.probe(now)
	}
	for o := s.nextDue(now); o != nil && !s.freeAt.After(now); o = s.nextDue(now) {
		s.sendShard(o, now)
	}
	wake := earlier(s.failsAt(), s.probesAt())
	for _, o := range s.pending {
		if s.maySend(o) {
			wake = earlier(wake, later(s.freeAt, o.notBefore))
		}
	}
	if !wake.IsZero() {
		s.timer.Reset(wake.Sub(now))
	}
}

// nextDue lets a message of one packet overtake, and otherwise serves the oldest.
func (s *Sender) nextDue(now time.Time) (next *outgoing) {
	for _, o := range slices.Backward(s.pending) {
		if s.maySend(o) && !o.notBefore.After(now) && (next == nil || o.count == 1 || next.count > 1) {
			next = o
		}
	}
	return next
}

// maySend keeps no message of one packet waiting for the window, since it may be the echo of a key.
func (s *Sender) maySend(o *outgoing) bool {
	return o.due > 0 && (o.count == 1 || s.window.hasRoom(s.rate, &s.path))
}

func (s *Sender) sendShard(o *outgoing, now time.Time) {
	packet, index := o.appendShard(s.header(typeShard))
	o.due--
	o.flying++
	s.window.extra = max(s.window.extra-1, 0)
	if o.movedAt.IsZero() {
		o.movedAt = now
	}
	if o.count == 1 {
		o.notBefore = now.Add(copyGap)
	}
	credit := max(s.duration((burstPackets-1)*MaxPacket), burstTime)
	s.freeAt = later(s.freeAt, now.Add(-credit)).Add(s.duration(len(packet)))
	s.launch(packet, flight{sentAt: now, of: o, index: index})
}

func (s *Sender) duration(bytes int) time.Duration {
	return time.Duration(float64(bytes) / (gain * s.rate) * float64(time.Second))
}

// probe sends a tail loss probe when an acknowledgement is overdue, and the answer shows what else was lost. Sending everything
// again would flood a link that has only slowed down.
func (s *Sender) probe(now time.Time) {
	s.probedAt = now
	if len(s.pending) > 0 {
		s.pending[0].due, s.window.extra = max(s.pending[0].due, 2), 2
	} else {
		s.launch(s.header(typeLoose), flight{sentAt: now})
	}
}

func (s *Sender) probesAt() time.Time {
	if len(s.flights) == 0 {
		return time.Time{}
	}
	return later(s.flights[0].sentAt, s.probedAt).Add(s.path.overdue())
}

// failsAt also watches the oldest message, since a path may pass small packets and lose all large ones.
// The others may only be waiting their turn.
func (s *Sender) failsAt() time.Time {
	var since time.Time
	if len(s.flights) > 0 {
		since = later(s.flights[0].sentAt, s.heardAt)
	}
	if len(s.pending) > 0 {
		since = earlier(since, s.pending[0].movedAt)
	}
	if since.IsZero() {
		return since
	}
	return since.Add(s.path.patience())
}

// Both reached and earlier take the zero time for never.

func reached(t, now time.Time) bool { return !t.IsZero() && !t.After(now) }

func earlier(a, b time.Time) time.Time {
	if a.IsZero() || reached(b, a) {
		return b
	}
	return a
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
