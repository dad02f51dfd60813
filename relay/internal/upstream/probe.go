package upstream

import (
	"context"
	"errors"
	"image"
	"time"
)

var errClosed = errors.New("the connection to the screen ended")

var corner = image.Rect(0, 0, 1, 1)

// A probe is a question to the server; one is out at a time. A fence proves that the server is alive. To prove that
// the frame is current too, or where there are no fences, it asks for one pixel, which comes with all pending damage.
type probe struct {
	awaitsPixel bool
	awaitsFence bool
	heartbeat   bool
	sentAt      time.Time
	answered    chan struct{}
}

func newProbe(forPixel bool) *probe {
	return &probe{awaitsPixel: forPixel, answered: make(chan struct{})}
}

// RoundTrip returns once the server has handled all that was sent before the call.
func (c *Conn) RoundTrip(ctx context.Context) error {
	select {
	case <-c.ask(false):
		return nil
	case <-c.done:
		return errClosed
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Confirm returns a channel that is closed once the sink has a frame no older than the call.
func (c *Conn) Confirm() <-chan struct{} { return c.ask(true) }

// ask joins the next probe to go out.
func (c *Conn) ask(forPixel bool) <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.next == nil {
		c.next = newProbe(forPixel)
	}
	c.next.awaitsPixel = c.next.awaitsPixel || forPixel
	c.nudge()
	return c.next.answered
}

func (c *Conn) fenced(reply bool) {
	c.mu.Lock()
	c.hasFences = true
	if reply && c.sent != nil {
		c.sent.awaitsFence = false
	}
	c.mu.Unlock()
	if reply {
		c.settle()
	}
}

func (c *Conn) updated(size image.Point, cornerPainted bool) {
	c.mu.Lock()
	c.requested = false
	if size != c.size {
		c.size, c.repaint = size, true
	}
	// Before the fence, the pixel is from an update that was already on its way.
	if cornerPainted && c.sent != nil && !c.sent.awaitsFence {
		c.sent.awaitsPixel = false
	}
	c.mu.Unlock()
	c.settle()
}

func (c *Conn) settle() {
	defer c.nudge()
	c.mu.Lock()
	p := c.sent
	answered := p != nil && !p.awaitsFence && !p.awaitsPixel
	if answered {
		c.sent = nil
	}
	c.mu.Unlock()
	if answered {
		c.sink.Answered(time.Since(p.sentAt), p.heartbeat)
		close(p.answered)
	}
}

// Unanswered is how long the probe that is out has been waiting.
func (c *Conn) Unanswered(now time.Time) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.sent == nil {
		return 0
	}
	return now.Sub(c.sent.sentAt)
}
