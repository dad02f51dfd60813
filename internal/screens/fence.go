package screens

import (
	"errors"
	"sync"
	"time"

	"github.com/screenrelay/screenrelay/relay"
)

// ErrHumanHasControl is the fence's refusal.
var ErrHumanHasControl = errors.New("a human has control of the screen; try again after the hand-back")

// crossed is that refusal for a call that outlasted the takeover.
type crossed struct{}

func (crossed) Error() string {
	return "a human had control of the screen during the call, so its result was discarded; capture the screen again"
}

func (crossed) Unwrap() error { return ErrHumanHasControl }

// Fenced runs work only if the bot holds control, and fails unless it held it
// throughout. The caller must then discard whatever work produced.
func (s *Screen) Fenced(work func() error) error {
	return s.fencedAt(func(uint64) error { return work() })
}

func (s *Screen) fencedAt(work func(epoch uint64) error) error {
	before := s.Lease()
	if before.Human {
		return ErrHumanHasControl
	}
	err := work(before.Epoch)
	switch after := s.Lease(); {
	case after.Human:
		return ErrHumanHasControl
	case after.Epoch != before.Epoch:
		return crossed{}
	}
	return err
}

type frozenTime struct {
	mu    sync.Mutex
	epoch uint64
	at    time.Time
}

// ChangedBefore returns when the picture last changed before a takeover, or the
// takeover's own time if that is no longer known. It is constant for one lease.
func (s *Screen) ChangedBefore(lease relay.Lease) time.Time {
	f := &s.frozen
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.epoch != lease.Epoch {
		f.epoch, f.at = lease.Epoch, s.State().ChangedAt
		if f.at.After(lease.Since) {
			f.at = lease.Since
		}
	}
	return f.at
}
