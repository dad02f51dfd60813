package upstream

import (
	"context"
	"errors"
	"image"
	"slices"
	"time"
)

const (
	// maxProbes bounds the fences that wait in the socket of a frozen server.
	maxProbes = 32
	// lateAnswer is the delay from which a server without fences may have several updates on their way.
	lateAnswer = time.Second
)

var errClosed = errors.New("the connection to the screen ended")

var corner = image.Rect(0, 0, 1, 1)

// A probe is a message that the server must answer: an RFB fence or, if it has none, a request for one pixel.
//
// The answer to a fence shows only that the server has read so far, since it may overtake pixels. So a probe that is
// to prove the frame current asks for the pixel too, which comes with all pending damage. A relay sends a report instead.
type probe struct {
	proves   bool
	fenced   bool
	sentAt   time.Time
	answered chan struct{}
}

// RoundTrip returns once the server has handled all that was sent before the call.
func (c *Conn) RoundTrip(ctx context.Context) error {
	c.mu.Lock()
	answered := c.nextLocked().answered
	c.mu.Unlock()
	c.nudge()
	select {
	case <-answered:
		return nil
	case <-c.done:
		return errClosed
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Prove asks for a proof, which goes to the sink. It returns the present time, which only a proof begun after the call will
// reach.
func (c *Conn) Prove() time.Time {
	defer c.nudge()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.nextLocked().proves = true
	return c.nowLocked()
}

// nowLocked never returns a time twice, so that times tell the order of events on a coarse clock too.
func (c *Conn) nowLocked() time.Time {
	c.clock = c.clock.Add(time.Nanosecond)
	if now := time.Now(); now.After(c.clock) {
		c.clock = now
	}
	return c.clock
}

// nextLocked returns the next probe to go out, which all who ask before then share.
func (c *Conn) nextLocked() *probe {
	if c.next == nil {
		c.next = &probe{answered: make(chan struct{})}
	}
	return c.next
}

// launchLocked returns the probe to send now, if any. Pixels cannot be told apart, so without fences one is out at a time.
func (c *Conn) launchLocked() *probe {
	p := c.next
	if p == nil || len(c.sent) == maxProbes || len(c.sent) > 0 && !c.hasFences || c.drainingLocked() {
		return nil
	}
	p.sentAt, p.fenced = c.nowLocked(), c.hasFences
	c.sent, c.next = append(c.sent, p), nil
	if p.proves {
		c.askedAt = p.sentAt
	}
	return p
}

// answerLocked ends the oldest probe of one kind, and returns it; nil if none is out.
func (c *Conn) answerLocked(fenced bool) *probe {
	i := slices.IndexFunc(c.sent, func(p *probe) bool { return p.fenced == fenced })
	if i < 0 {
		return nil
	}
	p := c.sent[i]
	c.sent = slices.Delete(c.sent, i, i+1)
	close(p.answered)
	return p
}

func (c *Conn) fenced(reply bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if reply {
		if p := c.answerLocked(true); p != nil && p.proves {
			c.reachedAt = p.sentAt
		}
	}
	if c.hasFences = true; c.next != nil {
		c.nudge()
	}
}

// An update holds what probes need to know of a FramebufferUpdate.
type update struct {
	size             image.Point
	painted, changed bool
	cornerPainted    bool
}

func (c *Conn) updated(u update) {
	c.mu.Lock()
	// A request that brought nothing new is made again, so that the next change need not wait for a heartbeat.
	c.requested, c.askAgain = false, !u.painted || u.cornerPainted && !u.changed
	if u.size != c.size {
		c.size, c.repaint = u.size, true
	}
	if u.cornerPainted {
		c.answerPixelLocked()
	}
	if c.repaint || !c.streamsLocked() {
		defer c.nudge()
	}
	reachedAt := c.reachedAt
	c.mu.Unlock()
	if u.cornerPainted && !c.isRelay {
		c.prove(reachedAt)
	}
}

// answerPixelLocked answers a probe that had no fence. The pixel may be from an update that was already on its way, which
// matters only on a slow path. So after a late answer, no request is made until such updates have had time to arrive.
func (c *Conn) answerPixelLocked() {
	p, now := c.answerLocked(false), time.Now()
	if p == nil {
		return
	}
	if p.proves && p.sentAt.After(c.reachedAt) {
		c.reachedAt = p.sentAt
	}
	if now.Sub(p.sentAt) > lateAnswer && !c.hasFences {
		c.drainUntil = now.Add(Heartbeat)
	}
}

func (c *Conn) drainingLocked() bool { return time.Now().Before(c.drainUntil) }

func (c *Conn) prove(at time.Time) {
	c.mu.Lock()
	newer := at.After(c.provedAt)
	if newer {
		c.provedAt = at
	}
	c.mu.Unlock()
	if newer {
		c.sink.Proved(at)
	}
}
