package gate

import (
	"errors"
	"sync"
	"time"
)

// holdPatience is how long a person's keys wait for the bot's input to land. Later than that, they would surprise.
const holdPatience = 30 * time.Second

// ErrUnsettled is why a person's keys are dropped after waiting too long.
var ErrUnsettled = errors.New("something that the bot sent may still land, since the screen or its browser is not answering")

// settling counts what the bot has sent that may still land. The gate's mu guards it.
type settling struct {
	inFlight  int
	settled   chan struct{} // closed when inFlight falls to 0
	announced bool
	// flushed ends the flight of what may be in the connection to the screen. It is nil if nothing can be.
	flushed func()
}

// InFlight notes that something of the bot's may still land, until landed is called. While a human holds control,
// the lease is settling meanwhile, and their keys wait, so that a password is not typed into the bot's last words.
func (g *Gate) InFlight() (landed func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.inFlightLocked()
}

func (g *Gate) inFlightLocked() (landed func()) {
	s := &g.settling
	if s.inFlight++; s.inFlight == 1 {
		s.settled = make(chan struct{})
	}
	return sync.OnceFunc(func() {
		g.mu.Lock()
		if s.inFlight--; s.inFlight == 0 {
			close(s.settled)
			g.wakeTypist()
		}
		human := g.lease.Human
		g.mu.Unlock()
		if human && g.ctx.Err() == nil {
			g.Lease() // which announces it
		}
	})
}

func (g *Gate) settlingLocked() bool { return g.lease.Human && g.settling.inFlight > 0 }

// awaitSettled returns once nothing is in flight and that has been announced, or patience runs out.
func (g *Gate) awaitSettled(patience time.Duration) {
	g.mu.Lock()
	settled, settling := g.settling.settled, g.settlingLocked()
	g.mu.Unlock()
	if settling {
		select {
		case <-settled:
		case <-time.After(patience):
		}
	}
	g.Lease()
}

// flush is a chore that ends the flight of the former holder's last input, and of the release of its keys, once
// applications have consumed them. A screen that does not answer is asked again when it comes back.
func (g *Gate) flush(t turn) error {
	g.mu.Lock()
	owed := g.settling.flushed != nil
	g.mu.Unlock()
	if !owed || t.upstream != nil && (!t.live || t.upstream.RoundTrip(t) != nil) {
		return nil //nolint:nilerr // the turn is over, and the next one flushes again
	}
	g.wg.Go(func() { // the pointer must pass meanwhile
		g.typist.awaitLanded(t)
		g.flushed(t)
	})
	return nil
}

func (g *Gate) flushed(t turn) {
	g.mu.Lock()
	landed := g.settling.flushed
	if t.Err() != nil || landed == nil {
		landed = func() {} // the bot may have had another turn since
	} else {
		g.settling.flushed = nil
	}
	g.mu.Unlock()
	landed()
}

// holdLocked returns how much longer the first job of the queue may wait for the lease to settle, or 0 if it need not.
// The pointer passes unless it is behind a key, so that a person can close the dialog that holds up a page.
func (g *Gate) holdLocked() time.Duration {
	if !g.settlingLocked() || len(g.queue.jobs) == 0 {
		return 0
	}
	first := g.queue.jobs[0]
	if kind := first.input.Kind; first.hand == nil || kind != KeyDown && kind != Text && kind != Clipboard {
		return 0
	}
	if left := holdPatience - time.Since(first.made); left > 0 {
		return left
	}
	g.interruptLocked(ErrUnsettled)
	return 0
}
