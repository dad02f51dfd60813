package deeds

import (
	"sync"
	"time"
)

// Between two actions that change something, so many of each other kind are noted, and then one in each repeatGap.
const (
	freeLooks    = 100
	freeFailures = 10
	repeatGap    = time.Minute
)

// repeats keeps a bot that polls, or tries in vain, from pushing what it really did out of the journal.
type repeats struct {
	mu    sync.Mutex
	epoch uint64
	runs  map[kind]streak
}

type kind struct {
	name   string
	failed bool
}

type streak struct {
	noted  int
	latest time.Time
}

// admit reports whether an action gets an entry.
func (r *repeats) admit(a Action, failed bool) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	changes := !a.Idle && !failed
	if changes || a.Epoch > r.epoch || r.runs == nil {
		r.epoch, r.runs = a.Epoch, map[kind]streak{}
	}
	if changes {
		return true
	}
	of, free := kind{a.Name, failed}, freeLooks
	if failed {
		free = freeFailures
	}
	so := r.runs[of]
	if so.noted >= free && time.Since(so.latest) < repeatGap {
		return false
	}
	r.runs[of] = streak{so.noted + 1, time.Now()}
	return true
}
