package analytics

import (
	"context"
	"image"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/internal/wait"
	"github.com/screenrelay/screenrelay/relay/activity"
	"github.com/screenrelay/screenrelay/relay/internal/frame"
)

// A step is what the bot's next picture answers: its latest actions, or else its last picture.
type step struct {
	first baseline // that last picture, or the screen before the first of the actions; zero at first, and after a takeover

	// Of the last action, if there is one.
	latest       baseline
	direct, keys bool
	endedAt      time.Time
	pointers     []image.Point // where the pointer was before it and after, as far as that is known
}

func (s step) acted() bool { return s.latest.frame != nil }

// Act runs do, an action of the bot, and keeps the picture from before it for AwaitResult and Changed.
func (a *Analyser) Act(ctx context.Context, action activity.Action, do func() error) error {
	before := a.source.Newest()
	a.mu.Lock()
	action.Follows = action.Follows && a.step.acted()
	a.mu.Unlock()
	if !action.Follows || !action.Direct { // so a long batch of keys or moves is not held up
		// If the screen is out of reach, it is for the action to say so.
		_ = a.lookBeforeActing(ctx, before.Epoch, !action.Follows)
	}
	a.look(&action)
	err := do()
	a.mu.Lock()
	defer a.mu.Unlock()
	if after := a.source.Newest(); a.step.acted() && after.Epoch == before.Epoch {
		a.step.endedAt, a.step.pointers = time.Now(), slices.Concat(a.step.pointers, before.Pointer, after.Pointer)
		a.movers.finished(a.step.latest.at, a.step.endedAt)
	}
	return err
}

// lookBeforeActing gets a current frame, since an unwatched screen's may be half a second old. If that shows something
// new, only another look can tell whether it moves by itself.
func (a *Analyser) lookBeforeActing(ctx context.Context, epoch uint64, first bool) error {
	ctx, cancel := context.WithTimeout(ctx, lookEvery)
	defer cancel()
	var doubt bool
	var looked time.Time
	err := a.withCurrent(ctx, epoch, func(now time.Time) { looked, doubt = now, first && a.movers.inDoubt(now) })
	for _, final := range []bool{false, true} { // a busy machine may hold a video up for one glimpse
		if err == nil && doubt {
			err = wait.For(ctx, glimpse)
		}
		if err == nil && doubt {
			err = a.withCurrent(ctx, epoch, func(time.Time) { doubt = a.movers.glimpsed(looked, final) })
		}
	}
	return err
}

// withCurrent calls do under the lock, once the movers have seen a frame no older than the call.
func (a *Analyser) withCurrent(ctx context.Context, epoch uint64, do func(now time.Time)) error {
	f, err := a.current(ctx, epoch)
	if err != nil {
		return err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	now := time.Now()
	if !a.follow(f, epoch, now) {
		return activity.ErrTakenOver
	}
	do(now)
	return nil
}

// follow shows the movers a frame of the bot's, unless control has changed since. Nothing is kept from one epoch to the next.
func (a *Analyser) follow(f *frame.Frame, epoch uint64, now time.Time) bool {
	if a.enter(epoch); epoch == a.stepEpoch {
		a.movers.see(f, now)
	}
	return epoch == a.stepEpoch
}

func (a *Analyser) enter(epoch uint64) {
	if epoch > a.stepEpoch {
		a.stepEpoch, a.movers, a.step = epoch, movers{}, step{}
	}
}

func (a *Analyser) begin(action activity.Action, now time.Time) {
	if action.Follows && action.Optional && a.step.acted() && !a.step.direct {
		return // a move after a click leaves the click's result to wait for
	}
	a.movers.acted()
	before, first := baseline{a.movers.last, now}, a.step.first
	if !action.Follows || !a.step.acted() {
		first = before
	}
	a.step = step{first: first, latest: before, direct: action.Direct, keys: action.Keys, endedAt: now}
}

// Changed reports whether f, a frame from that epoch, differs from the screen before the latest actions or, if there were none
// since, from the last picture.
func (a *Analyser) Changed(f *frame.Frame, epoch uint64) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	now := time.Now()
	if !a.follow(f, epoch, now) || a.step.first.frame == nil {
		return false
	}
	_, regions := a.news(a.step.first, f, now)
	return len(regions) > 0 || a.movers.caretMoved.After(a.step.first.at)
}

// Remember notes that the bot gets a picture of f, a frame from that epoch, and returns the picture's id.
func (a *Analyser) Remember(f *frame.Frame, epoch uint64) (id string) {
	id = a.captures.keep(f)
	a.mu.Lock()
	defer a.mu.Unlock()
	// A picture from before another call's action does not answer that.
	if now := time.Now(); a.follow(f, epoch, now) && (!a.step.acted() || f.Serial >= a.step.latest.frame.Serial) {
		a.step = step{first: baseline{f, now}}
	}
	return id
}
