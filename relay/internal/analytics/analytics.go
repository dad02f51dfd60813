// Package analytics tells from a screen's frames whether it is changing, settled, blank or stuck. It samples twice a second,
// with or without viewers, and never during a takeover. docs/analytics.md has the rules.
package analytics

import (
	"cmp"
	"context"
	"image"
	"sync"
	"sync/atomic"
	"time"

	"github.com/screenrelay/screenrelay/internal/wait"
	"github.com/screenrelay/screenrelay/relay/activity"
	"github.com/screenrelay/screenrelay/relay/internal/frame"
)

const lookEvery = 500 * time.Millisecond

type Source interface {
	// Newest rereads the lease, and returns the newest frame.
	Newest() Sample
	// Confirm returns once the newest frame is no older than the call, and so shows no takeover that ended before it.
	Confirm(context.Context) error
}

// A Sample is a screen at one moment.
type Sample struct {
	Frame  *frame.Frame
	Frames uint64 // how many there have been
	Epoch  uint64
	Paused string // why the frame must not be analysed, if so: activity.Takeover or activity.Unreachable

	Pointer []image.Point // where it is; empty if that is not known
}

// An Analyser follows one screen. It is safe for concurrent use.
type Analyser struct {
	// OnStuck, if set before Run, hears when the bot becomes stuck and when it stops being so. It must not call the analyser.
	OnStuck func(stuck bool, reason string)

	source   Source
	waits    atomic.Int32
	captures captures

	mu      sync.Mutex
	tracker tracker
	epoch   uint64 // at the last look
	frames  uint64

	// These follow the bot's steps, so they see the frames of its calls as well.
	movers    movers
	step      step
	stepEpoch uint64
}

// New returns an analyser, which does nothing until Run.
func New(source Source) *Analyser {
	return &Analyser{source: source, tracker: tracker{paused: activity.Unreachable}}
}

func (a *Analyser) Run(ctx context.Context) {
	for range wait.Every(ctx, lookEvery) {
		a.look(nil)
	}
}

// NoteAction is called just before an action that cannot go through Act. It takes the newest frame for the picture before.
func (a *Analyser) NoteAction() { a.look(&activity.Action{}) }

// look takes in the newest frame, and then the action that is about to be done, if any.
func (a *Analyser) look(action *activity.Action) {
	a.mu.Lock()
	defer a.mu.Unlock()
	now, t, seen := time.Now(), &a.tracker, a.source.Newest()
	before := t.marks()
	if seen.Epoch != a.epoch && t.last != nil {
		t.pause(activity.Takeover, now) // even one that fell between two looks, or its changes would count as the bot's
	}
	if a.enter(seen.Epoch); seen.Paused != "" {
		t.pause(seen.Paused, now)
	} else {
		t.look(seen.Frame, max(1, int(seen.Frames-a.frames)), now)
		if a.follow(seen.Frame, seen.Epoch, now) && action != nil {
			a.begin(*action, now)
		}
		if action != nil && !action.Optional {
			t.acted(now)
		}
	}
	a.epoch, a.frames = seen.Epoch, seen.Frames
	if after := t.marks(); after.Stuck != before.Stuck && a.OnStuck != nil {
		a.OnStuck(after.Stuck, cmp.Or(after.StuckReason, before.StuckReason))
	}
	t.totals.Spent += time.Since(now)
}

func (a *Analyser) Marks() activity.Marks {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.tracker.marks()
}

func (a *Analyser) Summary() activity.Summary {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.tracker.summary(time.Now())
}

// Timeline returns the last minutes, oldest first.
func (a *Analyser) Timeline() []activity.Step {
	a.mu.Lock()
	defer a.mu.Unlock()
	return append([]activity.Step{}, a.tracker.timeline...)
}

func (a *Analyser) Heatmap() activity.Heatmap {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.tracker.heat.cells == nil {
		a.tracker.heat = newHeat(a.source.Newest().Frame.Size)
	}
	return a.tracker.heat.picture(time.Now())
}

// current returns a frame no older than the call, if the bot has held control from epoch until then.
func (a *Analyser) current(ctx context.Context, epoch uint64) (*frame.Frame, error) {
	if err := a.source.Confirm(ctx); err != nil {
		return nil, err
	}
	seen := a.source.Newest()
	if seen.Paused == activity.Takeover || seen.Epoch != epoch {
		return nil, activity.ErrTakenOver
	}
	return seen.Frame, nil
}

// learned returns a copy of what is known of the screen's clocks and spinners.
func (a *Analyser) learned() changeFilter {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.tracker.filter.clone()
}
