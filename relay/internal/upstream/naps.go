package upstream

import (
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/internal/picture"
)

const (
	// leastLag covers a server that answers at once from a copy of the screen. wayvnc renews its copy 30 times a second.
	leastLag = 100 * time.Millisecond
	// A server that pauses between looks at the screen answers meanwhile, but slowly. So its copy is taken to be this many answers old.
	answersPerLook = 4
	// maxLag is also the lag of a server that naps. It gives a dozing x11vnc two looks, which come every 2.2 s.
	maxLag = 4500 * time.Millisecond
	// warmUp is how long a server may serve what it saw when its last client left. x11vnc does so for half a second,
	// and beyond that for as long as it naps.
	warmUp = 500 * time.Millisecond
	// A dozing x11vnc reads one message every 250 ms, and a proof takes it three turns. A probe that comes sooner is answered
	// no sooner, and proves less. So while answers take napDelay longer than they can, probes come slowBeat apart,
	// and turn after the request for changes.
	napDelay, slowBeat, turn = 150 * time.Millisecond, 800 * time.Millisecond, 300 * time.Millisecond
	// proofsLast is how long a proof keeps a screen live, less a margin.
	proofsLast = picture.MaxAge - 400*time.Millisecond
)

// delays are how long the answers of a server without fences take, which shows how it pauses.
type delays struct {
	latest   [3]time.Duration // newest first
	shortest time.Duration    // of all that were beyond doubt, since others may seem quicker than the path: the path's share
}

func (d *delays) add(delay time.Duration) {
	d.latest = [...]time.Duration{delay, d.latest[0], d.latest[1]}
}

// overlap is how soon a probe may follow one that is still in flight: on a long path, in time to keep the screen live.
func (d *delays) overlap() time.Duration {
	if d.napping() {
		return slowBeat
	}
	return min(max(proofsLast-d.latest[0], Heartbeat), slowBeat)
}

// napping looks at two answers, since one may be quick because a nap was ending.
func (d *delays) napping() bool { return max(d.latest[0], d.latest[1])-d.shortest > napDelay }

// Lag is how much older than its probe the pixels of a proof may be. Servers without fences may answer from a copy of the
// screen, and RFB does not tell its age, so this is an estimate. It is 0 for a server with fences.
func (c *Conn) Lag() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.lagLocked()
}

func (c *Conn) lagLocked() time.Duration {
	if c.hasFences {
		return 0
	}
	longest := slices.Max(c.delays.latest[:])
	if longest-c.delays.shortest > napDelay {
		return maxLag
	}
	return min(leastLag+answersPerLook*longest, maxLag)
}

// untilWarmLocked returns how long after that time a probe must be sent to bring a picture from after the handshake.
// Until one has, the sink hears of neither frames nor proofs.
func (c *Conn) untilWarmLocked(at time.Time) time.Duration {
	if c.warm || c.hasFences {
		return 0
	}
	return warmUp + c.lagLocked() - at.Sub(c.OpenedAt)
}
