package screens

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/screenrelay/screenrelay/app/internal/desktop"
	"github.com/screenrelay/screenrelay/app/internal/history/journal"
	"github.com/screenrelay/screenrelay/app/internal/history/notify"
	"github.com/screenrelay/screenrelay/app/internal/series"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/relay"
)

// lastWordPatience is how long webhooks have for a journal that is about to be erased.
const lastWordPatience = 5 * time.Second

// Start returns once the screen has a picture and, if that is wanted, a browser with its window.
func (s *Screen) Start(ctx context.Context, browser bool) (err error) {
	if s.Supervisor != nil {
		err = s.Supervisor.Start(ctx)
	} else {
		err = desktop.AwaitPicture(ctx, s.Relay)
	}
	if err != nil || !browser {
		return err
	}
	if err := s.Agent.ReadyBrowser(ctx); !errors.Is(err, relay.ErrHumanHasControl) { // which is no reason to fail
		return err
	}
	return nil
}

// Enter counts a call that may change the screen's files, until leave is called. It fails once the screen is retired.
func (s *Screen) Enter() (leave func(), err error) {
	if !s.calls.TryRLock() {
		return nil, ErrRemoved
	}
	return s.calls.RUnlock, nil
}

// Ended returns ErrRemoved once the screen has left its set.
func (s *Screen) Ended() error { return context.Cause(s.life) }

// Retire is Remove for a screen whose directory may go or be another's. It returns once no call or viewer can write there.
func (s *Set) Retire(name string) {
	if screen := s.Get(name); screen != nil {
		s.Remove(name)
		screen.calls.Lock() // for good
	}
}

// Announce ends the journal of a retired screen with an event, and gives the webhooks a moment to accept what they are owed.
func (s *Set) Announce(ctx context.Context, name string, last client.Event) {
	dir, log := s.Dir.Screen(name), s.Log.With("screen", name)
	events := journal.Open(dir, name, log)
	notifier := notify.Open(s.Webhooks, events, dir, log)
	notifier.Measure(series.Set{Registerer: prometheus.NewRegistry()})                          // the screen's series are gone
	if recent := events.Recent(); len(recent) == 0 || recent[len(recent)-1].Type != last.Type { // else an earlier try added it
		events.Add(last)
	}
	ctx, cancel := context.WithTimeout(ctx, lastWordPatience)
	defer cancel()
	if notifier.Drain(ctx); ctx.Err() != nil {
		log.Warn("a webhook will not get the last events of a deleted screen, since it did not accept them in time")
	}
}
