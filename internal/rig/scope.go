package rig

import (
	"slices"
	"sync"
)

// Scope is a TB whose cleanups run at Close, so that what it started can end before the test does.
type Scope struct {
	TB
	mu       sync.Mutex
	cleanups []func()
}

// NewScope opens a scope, which closes with its parent at the latest.
func NewScope(parent TB) *Scope {
	s := &Scope{TB: parent}
	parent.Cleanup(s.Close)
	return s
}

// Cleanup registers a function for Close to call.
func (s *Scope) Cleanup(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cleanups = append(s.cleanups, f)
}

// Close calls the cleanups, newest first.
func (s *Scope) Close() {
	s.mu.Lock()
	cleanups := s.cleanups
	s.cleanups = nil
	s.mu.Unlock()
	for _, f := range slices.Backward(cleanups) {
		f()
	}
}
