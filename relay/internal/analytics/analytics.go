// Package analytics tells what is happening on a screen from the frames that the relay has anyway. It looks twice
// a second, watched or not, and never at what a takeover shows. docs/analytics.md has the rules.
package analytics

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/screenrelay/screenrelay/internal/activity"
	"github.com/screenrelay/screenrelay/relay/internal/frame"
)

const lookEvery = 500 * time.Millisecond

// Source is the screen under analysis.
type Source interface {
	// Newest returns the newest frame, how many there have been, and whether the screen is live.
	Newest() (f *frame.Frame, frames uint64, live bool)
	// Confirm returns once the newest frame is no older than the call.
	Confirm(context.Context) error
	// Turn reads the lease now.
	Turn() (epoch uint64, human bool)
}

// An Analyser follows one screen. It is safe for concurrent use.
type Analyser struct {
	source   Source
	waits    atomic.Int32
	captures captures

	mu      sync.Mutex
	tracker tracker
	epoch   uint64 // in which the frame was last confirmed, so that none since is from an earlier takeover
	frames  uint64
}

// New returns an analyser, which does nothing until Run.
func New(source Source) *Analyser {
	return &Analyser{source: source, tracker: tracker{paused: activity.Unreachable}}
}

// Run looks at the screen until ctx ends.
func (a *Analyser) Run(ctx context.Context) {
	for tick := time.Tick(lookEvery); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		if epoch, handedBack := a.look(false); handedBack && a.source.Confirm(ctx) == nil {
			a.mu.Lock()
			a.epoch = epoch
			a.mu.Unlock()
			a.look(false)
		}
	}
}

// NoteAction is told just before the bot does something that should change the picture.
func (a *Analyser) NoteAction() { a.look(true) }

// look reports whether the frame must first be confirmed in a new epoch.
func (a *Analyser) look(acting bool) (epoch uint64, handedBack bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	now, t := time.Now(), &a.tracker
	f, frames, live := a.source.Newest()
	epoch, human := a.source.Turn() // after the frame, so that it covers it
	switch {
	case human:
		t.pause(activity.Takeover, now)
	case !live:
		t.pause(activity.Unreachable, now)
	case epoch != a.epoch:
		if t.last != nil { // or it is paused already, as at a start long after the last takeover
			t.pause(activity.Takeover, now)
		}
		handedBack = true
	default:
		t.look(f, max(1, int(frames-a.frames)), now)
		if acting {
			t.acted(now)
		}
	}
	a.frames = frames
	t.totals.Spent += time.Since(now)
	return epoch, handedBack
}

// Marks returns the present verdicts.
func (a *Analyser) Marks() activity.Marks {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.tracker.marks()
}

// Summary returns the present figures.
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

// Heatmap returns where the screen has changed lately.
func (a *Analyser) Heatmap() activity.Heatmap {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.tracker.heat.cells == nil {
		f, _, _ := a.source.Newest()
		a.tracker.heat = newHeat(f.Size)
	}
	return a.tracker.heat.picture(time.Now())
}

// current returns a frame no older than the call, if the bot has held control from epoch until then.
func (a *Analyser) current(ctx context.Context, epoch uint64) (*frame.Frame, error) {
	if err := a.source.Confirm(ctx); err != nil {
		return nil, err
	}
	f, _, _ := a.source.Newest()
	if now, human := a.source.Turn(); human || now != epoch {
		return nil, activity.ErrTakenOver
	}
	return f, nil
}

// learned returns a copy of what is known of the screen's clocks and spinners.
func (a *Analyser) learned() sieve {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.tracker.sieve.clone()
}
