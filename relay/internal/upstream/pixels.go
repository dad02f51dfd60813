package upstream

import (
	"slices"
	"time"
)

// maxPixelProbes bounds the probes in flight to a server without fences. It is well under allSpots, so that none is soon asked for again.
const maxPixelProbes = 4

// After maxFruitless updates with nothing new, a watched screen is asked for changes only every pollEvery.
const maxFruitless, pollEvery = 3, time.Second / 60

// pixelProbes is what it takes to probe a server without fences: a probe asks for one spot, and the update that paints it is the answer.
//
// A spot may also be painted because the screen moved there, in an update that left before the probe arrived. Such an answer
// is doubted, and another spot is asked for, until one comes that nothing else explains, or more than can have been on their way.
type pixelProbes struct {
	begun       bool          // the first picture has come, and no fence before it
	last        spot          // the one asked for last
	moving      spots         // what the latest change touched
	doubts      int           // answers doubted in a row
	again       bool          // the newest probe must ask for another spot
	inFull      bool          // and for changes before it
	requestedAt time.Time     // when changes were last asked for
	fruitless   int           // updates with nothing new, since the last probe or change
	hush        time.Duration // the silence that must come before the next request
	hushSince   time.Time
}

// pixelsOnlyLocked reports whether the server is known to have no fences.
func (c *Conn) pixelsOnlyLocked() bool { return c.pixels.begun && !c.hasFences }

// untilPixelLocked returns how long a probe without a fence must wait. If it is blocked, it waits for an answer.
func (c *Conn) untilPixelLocked(p *probe, now time.Time) (wait time.Duration, blocked bool) {
	idle := len(c.sent) == 0
	if !idle && (!c.pixels.begun || c.pixels.doubts > 0 || len(c.sent) >= maxPixelProbes) {
		return 0, true
	}
	wait, napping := c.hushLocked(now), c.delays.napping()
	if napping && idle { // but no run of requests may hold it back for good
		wait = max(wait, min(c.pixels.requestedAt.Sub(now), c.askedAt.Add(slowBeat).Sub(now))+turn)
	}
	if atOnce := p.awaited && idle || !napping && (p.awaited || idle); !atOnce {
		wait = max(wait, c.askedAt.Add(c.delays.overlap()).Sub(now))
	}
	return wait, false
}

// hushLocked returns how much longer the server must stay silent before anything is asked of it.
func (c *Conn) hushLocked(now time.Time) time.Duration {
	left := c.pixels.hush - min(c.Silent(now), now.Sub(c.pixels.hushSince))
	if left <= 0 {
		c.pixels.hush = 0
	}
	return left
}

// restLocked returns how long the next request for changes must wait. Some servers answer each at once, change or no change.
func (c *Conn) restLocked(now time.Time) time.Duration {
	if c.pixels.fruitless < maxFruitless {
		return 0
	}
	if c.eagerLocked() {
		return c.pixels.requestedAt.Add(pollEvery).Sub(now)
	}
	return c.pixels.requestedAt.Add(Heartbeat).Sub(now)
}

// aimLocked gives a probe a spot of its own, where the screen is still if it is so anywhere.
func (c *Conn) aimLocked(p *probe) {
	avoid := c.askedLocked()
	if avoid|c.pixels.moving != everySpot {
		avoid |= c.pixels.moving
	}
	c.pixels.last = c.pixels.last.next(avoid)
	p.spot = c.pixels.last
}

func (c *Conn) askedLocked() (asked spots) {
	for _, p := range c.sent {
		if !p.fenced {
			asked = asked.with(p.spot)
		}
	}
	return asked
}

// answerPixelsLocked ends the probes that an update answers. A server reads in order, so it has read all before the newest of them.
func (c *Conn) answerPixelsLocked(u update) {
	asked, moved := c.askedLocked(), c.pixels.moving
	moving := u.painted&^asked | u.changedNear
	if u.changed || moving != 0 {
		c.pixels.moving = moving
	}
	defer c.renewBareLocked(u)
	if u.painted&asked == 0 {
		return
	}
	now, newest := time.Now(), len(c.sent)-1
	doubtful := u.painted == everySpot || moving&u.painted&asked != 0 || moving&^moved&u.painted != 0
	if !c.pixels.begun || !doubtful && c.pixels.doubts == 0 {
		c.delays.shortest = min(c.delays.shortest, now.Sub(c.sent[0].sentAt))
	}
	switch {
	case !c.pixelsOnlyLocked(): // nothing had been asked for before the first picture
		for c.pixels.begun = true; c.sent[newest].fenced; {
			newest--
		}
	case !doubtful:
		for !u.painted.has(c.sent[newest].spot) {
			newest--
		}
	case c.pixels.doubts < len(c.sent): // before the newest, each probe can bring one such update, and so can the request before them
		c.pixels.doubts, c.pixels.again = c.pixels.doubts+1, true
		return
	case c.config.Remote: // requests may be left over, whose updates would pile up on a thin link and pass for later answers
		c.pixels.hush, c.pixels.hushSince = now.Sub(c.sent[newest].sentAt)/2, now
	}
	if c.pixelsOnlyLocked() {
		c.delays.add(now.Sub(c.sent[0].sentAt) / time.Duration(c.pixels.doubts+1))
		c.countLooksLocked(c.sent[0].sentAt)
	}
	for _, p := range c.sent[:newest+1] {
		close(p.answered)
		if p.proves && p.sentAt.After(c.reachedAt) {
			c.reachedAt = p.sentAt
		}
	}
	if c.sent = slices.Delete(c.sent, 0, newest+1); len(c.sent) == 0 {
		c.pixels.doubts, c.pixels.again, c.pixels.inFull = 0, false, false
	}
}

// renewBareLocked has a bare probe asked again in full, if an update has used up the request that it relied on.
// That update proves the time of the request, unless it came too soon to be its answer: wayvnc saves up requests.
func (c *Conn) renewBareLocked(u update) {
	if len(c.sent) == 0 || !c.sent[0].bare {
		return
	}
	c.sent[0].bare, c.pixels.again, c.pixels.inFull = false, true, true
	if u.changed && time.Since(c.pixels.requestedAt) >= c.delays.latest[0] && c.pixels.requestedAt.After(c.reachedAt) {
		c.reachedAt = c.pixels.requestedAt
	}
}
