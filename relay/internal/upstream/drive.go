package upstream

import (
	"errors"
	"image"
	"time"

	"github.com/screenrelay/screenrelay/internal/wait"
)

// Heartbeat is how often an unwatched screen is read, and its frame proved. A watched one is proved twice
// as often, which leaves more of picture.MaxAge to the links beyond.
const Heartbeat = 500 * time.Millisecond

type dueMessages struct {
	screen                        image.Rectangle
	stream                        image.Rectangle // where continuous updates should be on; empty for off
	fence, repaint, update, pixel bool
	stamp                         []byte // the fence's payload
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
		select {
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
	if c.nextLocked().proves = true; c.watched {
		return Heartbeat / 2
	}
	return Heartbeat
}

func (c *Conn) due() dueMessages {
	c.mu.Lock()
	defer c.mu.Unlock()
	due := dueMessages{screen: image.Rectangle{Max: c.size}, repaint: c.repaint}
	c.repaint = false
	if p := c.launchLocked(); p != nil {
		due.fence, due.stamp = p.fenced, c.stampLocked(p)
		due.pixel = (!p.fenced || p.proves && !c.isRelay) && !due.repaint
	}
	if c.streamsLocked() {
		due.stream, c.requested = due.screen, false
		return due
	}
	wanted := (c.watched || c.askAgain || c.askedAt.After(c.provedAt)) && !c.drainingLocked()
	// The pixel brings the damage only of what has been asked for, and an update on its way may have used up the last request.
	due.update = (due.pixel || wanted && !c.requested) && !due.repaint
	c.requested = c.requested || due.update || due.repaint
	return due
}

// streamsLocked reports whether the server is to send changes unasked.
func (c *Conn) streamsLocked() bool { return c.watched && c.canStream && c.hasFences }

func (c *Conn) send(due dueMessages, streamChanged bool) error {
	var errs [5]error
	if streamChanged {
		errs[0] = c.Client.SetContinuousUpdates(!due.stream.Empty(), due.screen)
	}
	if due.fence {
		errs[1] = c.Client.SendFence(due.stamp)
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
