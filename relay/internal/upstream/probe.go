package upstream

import (
	"context"
	"errors"
	"image"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/rfb"
)

// maxProbes bounds the fences that wait in the socket of a frozen server.
const maxProbes = 32

var errClosed = errors.New("the connection to the screen ended")

// A probe is a message that the server must answer: an RFB fence or, if it has none, a request for one pixel.
//
// The answer to a fence shows only that the server has read so far, since it may overtake pixels. So a probe that is
// to prove the frame current asks for the pixel too, which comes with all pending damage. A relay sends a report instead.
type probe struct {
	proves   bool
	fenced   bool
	awaited  bool // by RoundTrip
	bare     bool // it went without a request for changes, since one stood
	spot     spot
	sentAt   time.Time
	answered chan struct{}
}

// RoundTrip returns once the server has handled all that was sent before the call.
func (c *Conn) RoundTrip(ctx context.Context) error {
	c.mu.Lock()
	p := c.nextLocked()
	p.awaited = true
	c.mu.Unlock()
	c.nudge()
	select {
	case <-p.answered:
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

// launchLocked returns the probe to send now, if any, or else how soon that can change with no answer.
func (c *Conn) launchLocked(now time.Time) (*probe, time.Duration) {
	p := c.next
	if p == nil || len(c.sent) == maxProbes {
		return nil, 0
	}
	if !c.hasFences {
		if wait, blocked := c.untilPixelLocked(p, now); blocked || wait > 0 {
			return nil, wait
		}
	}
	if p.sentAt, p.fenced = c.nowLocked(), c.hasFences; c.pixelsOnlyLocked() {
		c.aimLocked(p)
		p.proves = p.proves || c.delays.napping() // no turn can be spared
	}
	c.sent, c.next = append(c.sent, p), nil
	if p.proves {
		c.askedAt = p.sentAt
	}
	return p, 0
}

// answerFenceLocked ends the oldest probe with a fence, and returns it; nil if none is out.
func (c *Conn) answerFenceLocked() *probe {
	i := slices.IndexFunc(c.sent, func(p *probe) bool { return p.fenced })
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
		if p := c.answerFenceLocked(); p != nil && p.proves {
			c.reachedAt = p.sentAt
		}
	}
	if c.hasFences = true; c.next != nil {
		c.nudge()
	}
}

// An update holds what probes need to know of a FramebufferUpdate.
type update struct {
	size               image.Point
	hasPixels, changed bool
	refused            bool // it answers a request for a size, and the size stays
	traits             rfb.Traits
	painted            spots
	changedNear        spots // those in tiles that changed
}

// updated returns the moment that an update proves, which is zero for none, and whether its frame may be shown.
func (c *Conn) updated(u update) (provedAt time.Time, warm bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if u.refused || u.size != c.size {
		c.sizes.keepUntil = time.Time{}
	}
	if u.size != c.size {
		c.size, c.repaint = u.size, true
	}
	c.rouser.traits = c.rouser.traits.With(u.traits)
	if c.pixels.fruitless++; u.changed {
		c.pixels.fruitless, c.demand.changedAt = 0, time.Now()
	}
	c.answerPixelsLocked(u)
	// A request that brought nothing new is made again, so that the next change need not wait for a heartbeat.
	c.requested, c.askAgain = false, !u.hasPixels || !u.changed && (u.painted.has(corner) || c.pixelsOnlyLocked())
	c.warm = c.hasFences || !c.reachedAt.IsZero() && c.untilWarmLocked(c.reachedAt) <= 0 && !c.sweepingLocked()
	if c.warm && !c.isRelay && (u.painted.has(corner) || c.pixelsOnlyLocked()) {
		return c.reachedAt, true
	}
	return time.Time{}, c.warm
}

// askOn follows an update and its proof, since what to ask for next depends on both.
func (c *Conn) askOn() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.repaint || !c.streamsLocked() {
		c.nudge()
	}
}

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
