package service

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/desktop"
	"github.com/screenrelay/screenrelay/app/internal/desktop/host"
	"github.com/screenrelay/screenrelay/app/internal/screens"
	"github.com/screenrelay/screenrelay/client"
)

// Create returns a new screen once its picture is live, and its browser ready if that was asked for. A creation that
// fails leaves nothing. A request whose idempotency key has made a screen gets that one.
func (s *Service) Create(ctx context.Context, request client.NewScreen) (*screens.Screen, error) {
	r, err := plan(s.cfg, request, time.Now())
	if err != nil {
		return nil, err
	}
	name, j, err := s.admit(ctx, r)
	if j != nil {
		err = j.wait(ctx)
	}
	if err != nil {
		err = asFull(err)
		s.counts.refusal(err)
		return nil, err
	}
	if screen := s.set.Get(name); screen != nil {
		return screen, nil
	}
	return nil, screens.ErrRemoved
}

// admit begins the job that starts a screen, unless an earlier try of the same request has made it.
func (s *Service) admit(ctx context.Context, r record) (name string, j *job, err error) {
	here, unfit := vet(ctx, r.spec(s.set.Dir))
	s.mu.Lock()
	defer s.mu.Unlock()
	switch rival, err := s.idleLocked(ctx, func() *tenant { return s.rivalLocked(r) }); {
	case err != nil:
		return "", nil, err
	case rival != nil:
		return rival.name(), nil, rival.refusalOf(r)
	}
	if s.set.Get(r.name()) != nil {
		return "", nil, taken(r.name(), "a screen from the settings or the command line", "")
	}
	if _, err := os.Lstat(s.set.Dir.Screen(r.name())); err == nil {
		return "", nil, taken(r.name(), "the files of a screen that was not created over HTTP", "remove screens/"+r.name()+" from the state directory, or ")
	}
	if unfit != nil {
		return "", nil, unfit
	}
	t := &tenant{record: r}
	if err := cmp.Or(s.vetProfileLocked(t), s.reserveLocked(t, here)); err != nil {
		return "", nil, err
	}
	s.tenants[r.name()] = t
	return r.name(), s.beginLocked(t, func() error { return s.build(t, here) }), nil
}

// vet says why a screen cannot be had, and whether it would take this machine's memory.
func vet(ctx context.Context, spec screens.Spec) (here bool, err error) {
	switch {
	case spec.Source == "":
		return desktop.Vet(ctx, spec.Desktop)
	case spec.Isolate:
		return false, host.Refuse(host.CodeCannotIsolate, "the template %s has a source, which the relay cannot keep apart from other screens; "+
			"if the source does so itself, set `isolate: false` in the template", spec.Creation.Template)
	}
	return false, nil
}

// rivalLocked returns the screen that has the request's key, or else its name, or else its profile.
func (s *Service) rivalLocked(r record) *tenant {
	for _, t := range s.tenants {
		if r.Key != "" && t.Key == r.Key {
			return t
		}
	}
	if t := s.tenants[r.name()]; t != nil {
		return t
	}
	return s.userLocked(r.Profile)
}

// refusalOf says why a request cannot be met beside this screen. It is nil for a retry of the request that made it.
func (t *tenant) refusalOf(r record) error {
	retried := r.Key != "" && t.Key == r.Key
	switch {
	case retried && t.Request != r.Request:
		return refuse(http.StatusUnprocessableEntity, "key_reused", "this Idempotency-Key made the screen %s from another request; use a new key for each screen", t.name())
	case retried && t.Phase == serving:
		return nil
	case retried, t.name() == r.name():
		return taken(t.name(), "a screen", "use or delete that, or ")
	}
	return inUse(r.Profile, t.name())
}

func taken(name, by, remedy string) error {
	return refuse(http.StatusConflict, "screen_exists", "the name %s is taken by %s; %schoose another name", name, by, remedy)
}

// build is the job that starts a screen, and undoes what it did if that fails.
func (s *Service) build(t *tenant, here bool) error {
	began := time.Now()
	if err := t.settle(s.set.Dir); err != nil {
		s.forget(t)
		return fmt.Errorf("cannot make the screen's directory: %w", err)
	}
	screen, err := s.start(t, here)
	if err == nil {
		err = s.advance(t, serving, "")
	}
	if err != nil {
		s.set.Retire(t.name())
		_ = s.erase(t) // which logs a failure, and is tried again
		return err
	}
	screen.History.Journal.Add(client.Event{Type: client.ScreenCreated})
	screen.Log.Info("created the screen", "template", t.Template)
	s.counts.created.Observe(time.Since(began).Seconds())
	return nil
}

func (s *Service) start(t *tenant, here bool) (*screens.Screen, error) {
	if err := s.takeProfile(t.record); err != nil {
		return nil, err
	}
	// Taking turns gets the first of many ready at once, and the last no later.
	if here {
		select {
		case s.starters <- struct{}{}:
			defer func() { <-s.starters }()
		case <-s.life.Done():
			return nil, screens.ErrShutdown
		}
	}
	if err := s.set.Add(t.spec(s.set.Dir)); err != nil {
		return nil, err
	}
	screen := s.set.Get(t.name())
	err := screen.Start(s.life, t.Browser)
	if s.life.Err() != nil {
		return nil, screens.ErrShutdown
	}
	return screen, err
}
