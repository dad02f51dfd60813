package gate

type epochCallback struct{ run func() }

// AfterEpoch calls run in a goroutine of its own once the lease has left epoch, unless stop is called first.
// Until run returns, it counts as something of the bot's that is in flight.
func (g *Gate) AfterEpoch(epoch uint64, run func()) (stop func()) {
	e := &epochCallback{run}
	g.mu.Lock()
	over := g.lease.Epoch != epoch
	if g.callbacks[e] = struct{}{}; over {
		g.startLocked(e)
	}
	g.mu.Unlock()
	if over {
		g.Lease() // which announces that it is settling
	}
	return func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		delete(g.callbacks, e)
	}
}

func (g *Gate) startLocked(e *epochCallback) {
	delete(g.callbacks, e)
	landed := g.inFlightLocked()
	go func() {
		defer landed()
		e.run()
	}()
}
