package wait

import "sync"

// A Signal is a sync.Cond that select can wait for. The zero value is ready for use.
type Signal struct {
	mu   sync.Mutex
	next chan struct{} // nil until someone waits
}

// Next returns a channel that the next Notify closes. Call it before reading what it stands for, so that no change is missed.
func (s *Signal) Next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next == nil {
		s.next = make(chan struct{})
	}
	return s.next
}

// Notify wakes all who wait. It never blocks.
func (s *Signal) Notify() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next != nil {
		close(s.next)
		s.next = nil
	}
}

// Nudge wakes the one goroutine that reads a channel with room for one. It never blocks, and ten calls cost one wake-up.
func Nudge(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
