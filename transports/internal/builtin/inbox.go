package builtin

import (
	"fmt"
	"sync"
)

const (
	maxWaitingEvents = 4096
	maxWaitingText   = 2 << 20
)

// An inbox gives out events once each and in order, however they arrived.
type inbox struct {
	mu      sync.Mutex
	taken   uint32
	waiting map[uint32]event
	text    int // bytes in waiting
}

func (in *inbox) put(e event) error {
	in.mu.Lock()
	defer in.mu.Unlock()
	if _, repeat := in.waiting[e.N]; repeat || e.N <= in.taken {
		return nil
	}
	if e.N-in.taken > maxWaitingEvents || in.text+e.size() > maxWaitingText {
		return fmt.Errorf("more than %d events or %d bytes of text are waiting", maxWaitingEvents, maxWaitingText)
	}
	if in.waiting == nil {
		in.waiting = map[uint32]event{}
	}
	in.waiting[e.N] = e
	in.text += e.size()
	return nil
}

func (in *inbox) take() (event, bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	e, ok := in.waiting[in.taken+1]
	if ok {
		in.taken++
		in.text -= e.size()
		delete(in.waiting, e.N)
	}
	return e, ok
}

func (e event) size() int { return len(e.Do) + len(e.Text) + len(e.Reason) }
