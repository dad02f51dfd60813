// Package screens keeps the screens that one relay serves, each with its files
// in the state directory.
package screens

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/admission"
	"github.com/screenrelay/screenrelay/app/internal/budget"
	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/history/notify"
	"github.com/screenrelay/screenrelay/app/internal/statedir"
	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/wait"
	"github.com/screenrelay/screenrelay/metrics"
)

// pictureMemory is for captures, thumbnails and heatmaps. Two captures of 3840x2160 can be made in it at once.
const pictureMemory = 192 << 20

// Options are what all screens share.
type Options struct {
	Dir         statedir.Dir
	MaxViewers  int
	Recording   config.Recording // for screens that have no settings, as those of Hermes
	History     config.History   // likewise
	Tokens      *token.Authority
	BaseURL     string // where people reach the relay
	HelpLinkTTL time.Duration
	RemindAfter time.Duration // 0 for never
	Webhooks    []*notify.Webhook
	Metrics     *metrics.Collector
	Log         *slog.Logger
}

// Set is the screens being served, in the order they were added.
type Set struct {
	Options
	Door     *admission.Door // of every listener
	Quota    *admission.Quota
	Pictures *budget.Budget // the memory that all screens' pictures share
	changed  wait.Signal

	editing sync.Mutex // held through Add and Remove, which do I/O

	mu      sync.Mutex
	screens []*Screen // replaced, never changed in place
}

// NewSet returns a set without screens.
func NewSet(o Options) *Set {
	s := &Set{Options: o, Pictures: budget.New(pictureMemory)}
	s.Door = admission.NewDoor(func() int { return len(s.All()) })
	s.Quota = &admission.Quota{Door: s.Door, Limit: o.MaxViewers}
	return s
}

// Add starts serving a screen. Its source need not be up yet.
func (s *Set) Add(spec Spec) error {
	s.editing.Lock()
	defer s.editing.Unlock()
	if s.Get(spec.Name) != nil {
		return fmt.Errorf("there is already a screen named %s", spec.Name)
	}
	if s.Dir.IsCreated(spec.Name) && spec.Creation == (client.Creation{}) {
		return fmt.Errorf("the name %s belongs to a screen that was created over HTTP; choose another", spec.Name)
	}
	screen := &Screen{Name: spec.Name, Creation: spec.Creation, Log: s.Log.With("screen", spec.Name)}
	screen.life, screen.end = context.WithCancelCause(context.Background())
	if err := screen.open(s, spec); err != nil {
		screen.end(err)
		return fmt.Errorf("screen %s: %w", spec.Name, err)
	}
	s.replace(append(slices.Clip(s.All()), screen))
	return nil
}

// Remove disconnects a screen's viewers and drops it. Its lease stays as it is.
func (s *Set) Remove(name string) {
	s.editing.Lock()
	defer s.editing.Unlock()
	if screen := s.Get(name); screen != nil {
		s.replace(slices.DeleteFunc(slices.Clone(s.All()), func(other *Screen) bool { return other == screen }))
		screen.close(s.Metrics)
	}
}

// Close removes every screen.
func (s *Set) Close() {
	s.editing.Lock()
	defer s.editing.Unlock()
	var closing sync.WaitGroup
	for _, screen := range s.All() {
		closing.Go(func() { screen.close(s.Metrics) })
	}
	s.replace(nil)
	closing.Wait()
}

// All returns the screens. The caller must not change the slice.
func (s *Set) All() []*Screen {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.screens
}

// Get returns the screen of that name, or nil.
func (s *Set) Get(name string) *Screen {
	for _, screen := range s.All() {
		if screen.Name == name {
			return screen
		}
	}
	return nil
}

// Changed is closed when a screen next comes, goes or changes its state.
func (s *Set) Changed() <-chan struct{} { return s.changed.Next() }

func (s *Set) replace(screens []*Screen) {
	s.mu.Lock()
	s.screens = screens
	s.mu.Unlock()
	s.changed.Notify()
}
