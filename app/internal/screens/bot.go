package screens

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/screenrelay/screenrelay/relay"
)

// ErrCaptureRequired refuses actions that could only be aimed by a picture from before a takeover.
var ErrCaptureRequired = errors.New("a human has had control since the last capture; capture the screen again before acting")

// runGap is the pause after which actions that name no run begin a new one.
const runGap = 2 * time.Minute

// refusalReasons are the values of the label "reason", the last being for any other.
var refusalReasons = []string{"human_has_control", "stale_epoch", "capture_required", "screen_unreachable", "bad_request", "other"}

// Run is a stretch of the bot's work.
type Run struct {
	ID      string // empty until the bot has acted
	ActedAt time.Time
}

// bot is what a screen knows of its bot.
type bot struct {
	turn    chan struct{} // full while a batch of actions is under way
	actions prometheus.Counter
	refused map[string]prometheus.Counter

	mu   sync.Mutex
	seen uint64 // the latest epoch under which it captured
	run  Run
}

func (s *Screen) openBot() {
	series := promauto.With(s.set.Metrics.Registerer(s.Screen))
	s.bot.turn = make(chan struct{}, 1)
	s.bot.actions = series.NewCounter(prometheus.CounterOpts{Name: "agent_actions_total", Help: "Pointer and keyboard actions of the agent."})
	refused := series.NewCounterVec(prometheus.CounterOpts{Name: "agent_refused_total", Help: "Calls of the agent that were refused."}, []string{"reason"})
	s.bot.refused = map[string]prometheus.Counter{}
	for _, reason := range refusalReasons {
		s.bot.refused[reason] = refused.WithLabelValues(reason)
	}
	series.NewGaugeFunc(prometheus.GaugeOpts{Name: "help_pending", Help: "1 while the agent has asked for help and nobody has taken over."}, func() float64 {
		if state := s.State(); !state.Lease.Human && state.Help != "" {
			return 1
		}
		return 0
	})
}

// BotCall runs one of the bot's tools behind the fence, on a desktop that is ready for use. named is the epoch that
// the caller expects, if any. work's context ends when control changes. After an error, discard what work produced.
func (s *Screen) BotCall(ctx context.Context, named *uint64, work func(ctx context.Context, epoch uint64) error) error {
	return s.Fence(func(epoch uint64) error {
		if named != nil && *named != epoch {
			return fmt.Errorf("%w: the call names epoch %d and the lease is at %d; capture the screen again", relay.ErrStaleEpoch, *named, epoch)
		}
		ctx, cancel := s.While(ctx)
		defer cancel()
		defer s.AfterEpoch(epoch, cancel)()
		if err := s.Use(ctx); err != nil {
			return err
		}
		return work(ctx, epoch)
	})
}

// AwaitBotTurn waits until no other batch of actions is under way, so that two never mix their keys.
func (s *Screen) AwaitBotTurn(ctx context.Context) (done func(), err error) {
	select {
	case s.bot.turn <- struct{}{}:
		return func() { <-s.bot.turn }, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// BotCaptured records that the bot has been given a picture made under epoch.
func (s *Screen) BotCaptured(epoch uint64) {
	s.bot.mu.Lock()
	defer s.bot.mu.Unlock()
	s.bot.seen = max(s.bot.seen, epoch)
}

// BotHasSeen reports whether the bot has captured under epoch, or no human has ever held the screen.
func (s *Screen) BotHasSeen(epoch uint64) bool {
	s.bot.mu.Lock()
	defer s.bot.mu.Unlock()
	return s.bot.seen == epoch
}

// BotActs records that the bot is about to use the pointer or the keyboard, as part of the run named, if any.
func (s *Screen) BotActs(run string) {
	s.bot.actions.Inc()
	s.bot.mu.Lock()
	last, now := s.bot.run, time.Now()
	switch {
	case run != "":
	case now.Sub(last.ActedAt) < runGap:
		run = last.ID
	default:
		run = rand.Text()
	}
	s.bot.run = Run{ID: run, ActedAt: now}
	s.bot.mu.Unlock()
	if run != last.ID {
		s.set.announce()
	}
}

// Run returns the bot's latest run.
func (s *Screen) Run() Run {
	s.bot.mu.Lock()
	defer s.bot.mu.Unlock()
	return s.bot.run
}

// BotRefused counts a call that was refused with the API's code.
func (s *Screen) BotRefused(code string) {
	counter, known := s.bot.refused[code]
	if !known {
		counter = s.bot.refused["other"]
	}
	counter.Inc()
}
