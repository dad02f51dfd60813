// Package echo judges from the picture whether applications have consumed their input.
//
// Neither RFB nor X11 can tell. Chromium answers a ping as soon as it has passed keys on to a page, however many
// seconds of work they are. But a page that has worked them off shows it, so input counts as consumed once the
// screen has reacted and come to rest. A screen on which not even the caret blinks is taken to be busy.
// Where the picture tells nothing, input is given a generous time instead.
package echo

import (
	"context"
	"sync"
	"time"

	"github.com/screenrelay/screenrelay/internal/wait"
	"github.com/screenrelay/screenrelay/relay/internal/frame"
)

const (
	// lookGap is the pause between two looks at the screen, and idleGap that while nothing is urgent. Each look wakes the
	// relay and the server several times, and most of a bot's actions are followed by seconds of thought.
	lookGap, idleGap = 5 * time.Millisecond, 50 * time.Millisecond
	// lookPatience is how long a screen may take to show itself before the watch is given up.
	lookPatience = 2 * time.Second
)

// Screen is where input shows.
type Screen interface {
	// Frame returns the newest frame.
	Frame() *frame.Frame
	// Refresh returns once that is no older than the call.
	Refresh(ctx context.Context) error
}

// A Watcher follows the input to one screen. It looks at the screen only while some is in flight.
// One goroutine at a time may call Expect.
type Watcher struct {
	ctx     context.Context
	looking sync.WaitGroup
	hurry   chan struct{} // ends an idle gap

	mu     sync.Mutex
	screen Screen // nil unless it is being looked at
	motion motion
	flight *flight // the latest; never nil
	pace   pace
	idling bool // the last look is older than lookGap
}

// NewWatcher returns a watcher that works until ctx ends.
func NewWatcher(ctx context.Context) *Watcher {
	w := &Watcher{ctx: ctx, hurry: make(chan struct{}, 1), flight: newFlight(), pace: newPace()}
	w.flight.land()
	return w
}

// Wait returns once the watcher, whose context has ended, has stopped.
func (w *Watcher) Wait() { w.looking.Wait() }

// Watching reports whether the screen's newest frame is being kept current.
func (w *Watcher) Watching() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.screen != nil && !w.idling
}

// Expect notes input that is about to be sent. The screen's newest frame must be current.
func (w *Watcher) Expect(screen Screen, in Input) {
	w.mu.Lock()
	defer w.mu.Unlock()
	now := time.Now()
	if w.screen == nil {
		w.motion.resume(screen.Frame(), now)
		w.looking.Go(w.watch)
	} else if w.idling {
		w.motion.see(screen.Frame(), now, w.flight.keys) // or what changed before this input would pass for its effect
	}
	w.screen = screen
	if in.Elsewhere {
		w.pace = newPace()
	}
	if before := w.flight; before.consumed.happened() {
		before.land()
		w.flight = newFlight()
		w.flight.confirmed = in.Keys == 0 && before.shown
	}
	if in.Keys > 0 {
		w.motion.forgetReaction()
	}
	w.flight.add(in, now)
	w.pace.unchecked += in.Keys
	w.hurryLocked()
}

// Confirm says that the application has itself confirmed the input so far, so that it need not show.
func (w *Watcher) Confirm() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.flight.confirmed = true
}

// Room returns how many more keys may be sent now. When there is none, wait for Consumed.
func (w *Watcher) Room() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch f := w.flight; {
	case w.nextLocked().happened():
		return w.pace.room()
	case f.barrier || f.consumed.happened():
		return 0
	default:
		return max(0, min(w.pace.window-f.keys, w.pace.allowance-w.pace.unchecked))
	}
}

// HasBarrier reports whether input is in flight that later keys must not overtake.
func (w *Watcher) HasBarrier() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.flight.barrier && !w.flight.consumed.happened()
}

// Consumed returns a channel that is closed once more input may follow all that was sent.
func (w *Watcher) Consumed() <-chan struct{} {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.awaitLocked(w.nextLocked())
}

// Landed is like Consumed, but allows for longer pauses in the screen's reaction.
func (w *Watcher) Landed() <-chan struct{} {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.awaitLocked(w.flight.landed)
}

func (w *Watcher) awaitLocked(s signal) signal {
	w.flight.await(s)
	w.hurryLocked()
	return s
}

func (w *Watcher) hurryLocked() {
	if w.idling && w.flight.urgent() {
		wait.Nudge(w.hurry)
	}
}

func (w *Watcher) nextLocked() signal {
	if w.pace.checkDue() && !w.flight.barrier {
		return w.flight.landed
	}
	return w.flight.consumed
}

func (w *Watcher) watch() {
	for w.pause(); w.look(); w.pause() {
	}
}

// pause returns when the next look is due.
func (w *Watcher) pause() {
	time.Sleep(lookGap)
	w.mu.Lock()
	w.idling = !w.flight.urgent()
	idling := w.idling
	w.mu.Unlock()
	if idling {
		select {
		case <-time.After(idleGap - lookGap):
		case <-w.hurry:
		}
	}
}

// look takes one look at the screen, and reports whether another is needed.
func (w *Watcher) look() bool {
	ctx, cancel := context.WithTimeout(w.ctx, lookPatience)
	defer cancel()
	w.mu.Lock()
	screen := w.screen
	w.mu.Unlock()
	asked := time.Now()
	err := screen.Refresh(ctx)

	w.mu.Lock()
	defer w.mu.Unlock()
	if w.idling = false; err == nil && w.ctx.Err() == nil {
		w.motion.see(screen.Frame(), asked, w.flight.keys)
		w.flight.judge(w.motion.reaction(), asked, &w.pace)
	} else {
		w.flight.land() // the next input finds out what is wrong with the screen
	}
	if w.flight.landed.happened() {
		w.screen, w.motion.frame = nil, nil
	}
	return w.screen != nil
}

type signal chan struct{}

func (s signal) happened() bool {
	select {
	case <-s:
		return true
	default:
		return false
	}
}

func (s signal) raise() {
	if !s.happened() {
		close(s)
	}
}
