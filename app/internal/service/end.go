package service

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/desktop"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/lease"
	"github.com/screenrelay/screenrelay/internal/wait"
)

// Why a screen ends, as its last event says.
const causeRequested, causeExpired = "requested", "expired"

const (
	sweepEvery               = 250 * time.Millisecond
	firstPause, longestPause = time.Second, time.Minute
)

// ErrNotCreated says that no created screen has a name.
var ErrNotCreated = errors.New("only a screen that was created over HTTP can be deleted; this one comes from the settings or the command line")

var errHeld = refuse(http.StatusLocked, "human_has_control", `a human has control of the screen; wait for the hand-back, or send {"force": true}`)

// Delete returns once a created screen is erased.
func (s *Service) Delete(ctx context.Context, name string, force bool) error {
	s.mu.Lock()
	t, err := s.idleLocked(ctx, func() *tenant { return s.tenants[name] })
	if t == nil {
		s.mu.Unlock()
		return cmp.Or(err, ErrNotCreated)
	}
	j := s.beginLocked(t, func() error { return s.end(t, causeRequested, force) })
	s.mu.Unlock()
	return j.wait(ctx)
}

// Run ends the screens whose time is up, and tries again to erase those that could not be. It returns when the
// service's life has ended, and all its jobs.
func (s *Service) Run() {
	for now := range wait.Every(s.life, sweepEvery) {
		s.sweep(now)
	}
	s.sweep(time.Time{}) // takes the lock, after which no job begins
	s.working.Wait()
}

func (s *Service) sweep(now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range s.tenants {
		expired := !t.ExpiresAt.IsZero() && now.After(t.ExpiresAt.Time)
		if t.job == nil && now.After(t.retry.due) && (expired || t.Phase != serving) {
			s.beginLocked(t, func() error { return s.end(t, causeExpired, false) })
		}
	}
}

// end is the job that ends a screen.
func (s *Service) end(t *tenant, cause string, force bool) error {
	if t.Phase == serving {
		if err := s.withdraw(t, cause, force); err != nil {
			return err
		}
	}
	return s.erase(t)
}

// withdraw stops serving a screen for good, unless a human holds control.
func (s *Service) withdraw(t *tenant, cause string, force bool) error {
	held := func() bool { return !force && lease.NewStore(s.set.Dir.Screen(t.name())).Read().Human }
	if held() {
		return errHeld
	}
	s.set.Retire(t.name())
	if held() { // a takeover got in first, and only now can no other
		return errors.Join(errHeld, s.set.Add(t.spec(s.set.Dir)))
	}
	if err := s.advance(t, ending, cause); err != nil {
		// A full disk is a good reason to delete a screen.
		s.set.Log.Warn("cannot note that a screen is being deleted, so a crash now would bring it back", "screen", t.name(), "err", err)
		s.mu.Lock()
		defer s.mu.Unlock()
		t.Phase, t.Cause = ending, cause
	}
	return nil
}

// erase removes all that a screen has, which is no longer served. Every step can be repeated, and the record goes last.
func (s *Service) erase(t *tenant) error {
	name, log := t.name(), s.set.Log.With("screen", t.name())
	err := s.release(t)
	if err == nil {
		err = s.set.Dir.Discard(s.set.Dir.Screen(name))
	}
	if err != nil {
		log.Error("cannot erase the screen, and will try again", "err", err)
		t.retry.postpone()
		return refuse(http.StatusServiceUnavailable, "not_erased", "the screen is no longer served, but is not yet erased: %v; the relay keeps trying", err)
	}
	if s.forget(t); t.Phase == ending {
		log.Info("deleted the screen", "cause", t.Cause)
		s.counts.deleted(t.Cause)
	}
	return nil
}

// release ends what a screen has outside its directory.
func (s *Service) release(t *tenant) error {
	if err := s.eraseDesktop(t); err != nil {
		return err
	}
	if t.Phase != starting {
		s.set.Announce(s.life, t.name(), client.Event{Type: client.ScreenDeleted, Cause: t.Cause})
	} else if t.NewProfile {
		if err := s.eraseProfile(t.Profile); err != nil {
			return err
		}
	}
	return s.set.Tokens.VoidScreen(s.life, t.name()) // last, so that it includes any that were made meanwhile
}

func (s *Service) eraseDesktop(t *tenant) error {
	if t.Settings.Source != "" {
		return nil
	}
	own, err := desktop.New(s.set.Dir, t.spec(s.set.Dir).Screen, false)
	if err != nil {
		return err
	}
	return own.Erase(s.life)
}

func (s *Service) forget(t *tenant) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.tenants, t.name())
}

// A backoff spaces the tries of something that keeps failing.
type backoff struct {
	pause time.Duration
	due   time.Time
}

func (b *backoff) postpone() {
	b.pause = min(max(2*b.pause, firstPause), longestPause)
	b.due = time.Now().Add(b.pause)
}
