package upstream

import (
	"errors"
	"image"
	"time"

	"github.com/screenrelay/screenrelay/internal/wait"
	"github.com/screenrelay/screenrelay/rfb"
)

// Heartbeat is how often an unwatched screen is read, and its frame proved. One that is read at full speed is proved twice
// as often, which leaves more of picture.MaxAge to the links beyond.
const Heartbeat = 500 * time.Millisecond

type dueMessages struct {
	screen                 image.Rectangle
	stream                 image.Rectangle // where continuous updates should be on; empty for off
	pixel                  image.Rectangle // empty for none
	fence, repaint, update bool
	stamp                  []byte // the fence's payload
	rouse                  rousing
	encodings              []rfb.Encoding // nil for no change
	again                  time.Duration  // how soon more is due without a nudge, if positive
}

// drive does all of the connection's own writing, so that the reader never waits on the server.
func (c *Conn) drive() error {
	beat := time.NewTimer(Heartbeat)
	defer beat.Stop()
	var streaming image.Rectangle
	for {
		due := c.due()
		if err := c.send(due, due.stream != streaming); err != nil {
			return err
		}
		streaming = due.stream
		var again <-chan time.Time
		if due.again > 0 {
			again = time.After(due.again)
		}
		select {
		case <-again:
		case <-c.wake:
		case <-beat.C:
			beat.Reset(wait.UntilTick(c.beat()))
		case <-c.done:
			return nil
		}
	}
}

// beat asks for a proof, and returns how often one is due.
func (c *Conn) beat() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.nextLocked().proves = true; c.eagerLocked() {
		return Heartbeat / 2
	}
	return Heartbeat
}

func (c *Conn) due() dueMessages {
	c.mu.Lock()
	defer c.mu.Unlock()
	due := dueMessages{screen: image.Rectangle{Max: c.size}, repaint: c.repaint}
	c.repaint = false
	now := time.Now()
	due.encodings = c.encodingsDueLocked(now)
	if c.pixelsOnlyLocked() {
		return c.dueWithoutFencesLocked(due, now)
	}
	if p, _ := c.launchLocked(now); p != nil {
		due.fence, due.stamp = p.fenced, c.stampLocked(p)
		if (!p.fenced || p.proves && !c.isRelay) && !due.repaint {
			due.pixel = corner.on(c.size)
		}
	}
	if c.streamsLocked() {
		due.stream, c.requested = due.screen, false
		return due
	}
	due.again = c.untilWantedLocked(now)
	wanted := c.demand.watched() && due.again <= 0 || c.askAgain || c.askedAt.After(c.provedAt)
	// The pixel brings the damage only of what has been asked for, and an update on its way may have used up the last request.
	due.update = (!due.pixel.Empty() || wanted && !c.requested) && !due.repaint
	c.requested = c.requested || due.update || due.repaint
	return due
}

// dueWithoutFencesLocked asks for changes only with a probe, or while none is in flight. That bounds the updates that can be on their way.
func (c *Conn) dueWithoutFencesLocked(due dueMessages, now time.Time) dueMessages {
	untilWarm := c.untilWarmLocked(now)
	if (!c.warm && untilWarm <= 0 || c.sweepingLocked()) && len(c.sent) == 0 {
		c.nextLocked().proves = true
	}
	p, untilProbe := c.launchLocked(now)
	untilRequest := max(c.hushLocked(now), c.restLocked(now))
	due.again = soonest(untilProbe, untilRequest, untilWarm)
	due.update = (c.eagerLocked() || c.askAgain || !c.warm) && !c.requested && untilRequest <= 0 && (p != nil || len(c.sent) == 0)
	if p != nil && p.proves {
		p.bare = c.requested && c.askAgain && len(c.sent) == 1
		due.update = !p.bare
	}
	if p != nil {
		due.rouse, c.pixels.fruitless = c.rouser.due(now), 0
	}
	if c.pixels.again {
		p, due.update = c.sent[len(c.sent)-1], due.update || c.pixels.inFull
		c.pixels.again, c.pixels.inFull = false, false
		c.aimLocked(p)
	}
	if p != nil {
		due.pixel = p.spot.on(c.size)
	}
	if due.update = due.update && !due.repaint; due.update || due.repaint {
		c.requested, c.pixels.requestedAt = true, c.nowLocked()
	}
	return due
}

// soonest returns the shortest wait that is positive, or else 0.
func soonest(waits ...time.Duration) (shortest time.Duration) {
	for _, d := range waits {
		if d > 0 && (shortest == 0 || d < shortest) {
			shortest = d
		}
	}
	return shortest
}

// streamsLocked reports whether the server is to send changes unasked.
func (c *Conn) streamsLocked() bool { return c.eagerLocked() && c.canStream && c.hasFences }

func (c *Conn) send(due dueMessages, streamChanged bool) error {
	var errs [7]error
	if due.encodings != nil {
		errs[0] = c.Client.SetEncodings(due.encodings)
	}
	if streamChanged {
		errs[1] = c.Client.SetContinuousUpdates(!due.stream.Empty(), due.screen)
	}
	if due.fence {
		errs[2] = c.Client.SendFence(due.stamp)
	}
	if due.repaint {
		errs[3] = c.Client.RequestUpdate(due.screen, false)
	}
	if due.update {
		errs[4] = c.Client.RequestUpdate(due.screen, true)
	}
	if !due.pixel.Empty() {
		errs[5] = c.Client.RequestUpdate(due.pixel, false)
	}
	errs[6] = due.rouse.send(c.Client)
	return errors.Join(errs[:]...)
}
