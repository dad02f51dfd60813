package hermes

import (
	"context"
	"sync/atomic"
	"time"
)

const touchEvery = 30 * time.Second

// activity knows when to tell Hermes that a screen is in use.
type activity struct {
	calls  atomic.Int64 // of the bot, now under way
	untold atomic.Bool  // there has been use since Hermes was told
	told   time.Time
}

// noteCall counts a call of the bot until its context ends.
func (a *activity) noteCall(ctx context.Context) {
	a.calls.Add(1)
	context.AfterFunc(ctx, func() {
		a.untold.Store(true)
		a.calls.Add(-1)
	})
}

// due reports whether to tell Hermes now. Only one goroutine may ask.
func (a *activity) due(attended bool) bool {
	if attended {
		a.untold.Store(true)
	}
	if time.Since(a.told) < touchEvery || a.calls.Load() == 0 && !a.untold.Load() {
		return false
	}
	a.untold.Store(false)
	a.told = time.Now()
	return true
}
