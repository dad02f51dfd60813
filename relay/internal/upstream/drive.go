package upstream

import (
	"cmp"
	"errors"
	"image"
	"time"
)

// heartbeat is how often the server is probed, and how often an unwatched screen is read.
const heartbeat = 500 * time.Millisecond

// orders are the messages that are due.
type orders struct {
	screen                        image.Rectangle
	stream                        image.Rectangle // where continuous updates should be on; empty for off
	fence, repaint, update, pixel bool
}

// drive does all of the connection's own writing, so that the reader never waits on the server.
func (c *Conn) drive() error {
	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()
	var streaming image.Rectangle
	for tick := false; ; {
		due := c.due(tick)
		if err := c.send(due, due.stream != streaming); err != nil {
			return err
		}
		streaming, tick = due.stream, false
		select {
		case <-c.wake:
		case <-ticker.C:
			tick = true
		case <-c.done:
			return nil
		}
	}
}

func (c *Conn) due(tick bool) orders {
	c.mu.Lock()
	defer c.mu.Unlock()
	due := orders{screen: image.Rectangle{Max: c.size}, repaint: c.repaint}
	c.repaint = false
	if tick {
		c.next = cmp.Or(c.next, newProbe(false))
		c.next.heartbeat = true
	}
	if p := c.next; p != nil && c.sent == nil {
		c.sent, c.next = p, nil
		p.sentAt, p.awaitsFence, p.awaitsPixel = time.Now(), c.hasFences, p.awaitsPixel || !c.hasFences
		due.fence, due.pixel = p.awaitsFence, p.awaitsPixel && !due.repaint
	}
	if c.watched && c.canStream && c.hasFences {
		due.stream, c.requested = due.screen, false
		return due
	}
	// A size announcement can use up the request that a probe's pixel was to come by.
	wanted := tick || c.watched || c.sent != nil && c.sent.awaitsPixel
	due.update = wanted && !c.requested && !due.repaint
	c.requested = c.requested || due.update || due.repaint
	return due
}

func (c *Conn) send(due orders, streamChanged bool) error {
	var errs [5]error
	if streamChanged {
		errs[0] = c.Client.SetContinuousUpdates(!due.stream.Empty(), due.screen)
	}
	if due.fence {
		errs[1] = c.Client.SendFence(nil)
	}
	if due.repaint {
		errs[2] = c.Client.RequestUpdate(due.screen, false)
	}
	if due.update {
		errs[3] = c.Client.RequestUpdate(due.screen, true)
	}
	if due.pixel {
		errs[4] = c.Client.RequestUpdate(corner, false)
	}
	return errors.Join(errs[:]...)
}
