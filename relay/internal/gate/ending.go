package gate

// ending is something to do when an epoch is over.
type ending struct{ run func() }

// AfterEpoch calls run in a goroutine of its own once the lease has left epoch, unless stop is called first.
// Until run returns, it counts as something of the bot's that is in flight.
func (g *Gate) AfterEpoch(epoch uint64, run func()) (stop func()) {
	e := &ending{run}
	g.mu.Lock()
	over := g.lease.Epoch != epoch
	if g.endings[e] = struct{}{}; over {
		g.startLocked(e)
	}
	g.mu.Unlock()
	if over {
		g.Lease() // which announces that it is settling
	}
	return func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		delete(g.endings, e)
	}
}

func (g *Gate) startLocked(e *ending) {
	delete(g.endings, e)
	landed := g.inFlightLocked()
	go func() {
		defer landed()
		e.run()
	}()
}
