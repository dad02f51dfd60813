package gate

import "time"

// endingPatience is how long a take-over waits for what the bot had open to close.
const endingPatience = 2 * time.Second

// ending is something to do when an epoch is over.
type ending struct {
	run     func()
	started bool // guarded by the gate's mu
	done    chan struct{}
}

// AfterEpoch calls run in a goroutine of its own once the lease has left epoch, unless stop is called first.
func (g *Gate) AfterEpoch(epoch uint64, run func()) (stop func()) {
	e := &ending{run: run, done: make(chan struct{})}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.endings[e] = struct{}{}; g.lease.Epoch != epoch {
		g.startLocked(e)
	}
	return func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		if !e.started {
			delete(g.endings, e)
		}
	}
}

func (g *Gate) startLocked(e *ending) {
	if e.started {
		return
	}
	e.started = true
	go func() {
		e.run()
		close(e.done)
		g.mu.Lock()
		defer g.mu.Unlock()
		delete(g.endings, e)
	}()
}

// awaitEndings returns once all that are under way have finished, or patience runs out.
func (g *Gate) awaitEndings() {
	var running []*ending
	g.mu.Lock()
	for e := range g.endings {
		if e.started {
			running = append(running, e)
		}
	}
	g.mu.Unlock()
	impatient := time.After(endingPatience)
	for _, e := range running {
		select {
		case <-e.done:
		case <-impatient:
			return
		}
	}
}
