package upstream

import (
	"time"

	"github.com/screenrelay/screenrelay/rfb"
)

// x11vnc is not told of what changed while it had no client. It finds that in a sweep of 32 looks, each of which compares one
// line in 32. The clock cannot tell when that is over on a busy machine. Answers can, since x11vnc gives about one between looks.
const (
	looksPerSweep = 32 + 8 // with a margin for two answers between looks
	// usualLook is how often an idle machine looks, with time to spare.
	usualLook = 30 * time.Millisecond
)

// countLooksLocked notes the latest answer. On a long path the server looks several times while probe and answer travel,
// unless it is busy, which delays looks as it does answers.
func (c *Conn) countLooksLocked(sentAt time.Time) {
	if c.warm || sentAt.Sub(c.OpenedAt) < warmUp {
		return
	}
	delay := c.delays.latest[0]
	c.looks += max(1, int(delay/(usualLook+max(0, delay-c.delays.shortest))))
}

// sweepingLocked reports whether the first picture must wait for more answers. A server that naps gives too few to count,
// and its lag stands in for them.
func (c *Conn) sweepingLocked() bool {
	return !c.warm && c.rouser.traits&rfb.LibVNCServer != 0 && c.looks < looksPerSweep && !c.delays.napping()
}
