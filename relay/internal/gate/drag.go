package gate

import (
	"cmp"
	"context"
	"image"
	"time"

	"github.com/screenrelay/screenrelay/internal/wait"
	"github.com/screenrelay/screenrelay/relay/internal/echo"
	"github.com/screenrelay/screenrelay/relay/internal/keymap"
)

const (
	// pressHold outlasts the delay, of up to half a second, before which a sortable list takes a move for a slip.
	// After a whole second, GTK's sliders would turn to fine adjustment.
	pressHold = 600 * time.Millisecond
	// dragPatience is how long the picture gets to come to rest after the last move.
	dragPatience = 1500 * time.Millisecond
	// targetPatience is how long a target gets to accept what is carried to it. One that refuses looks like one that is busy.
	targetPatience = 5 * time.Second
	// The pointer stirs on the target at least so often, with at least this pause after each move.
	minStirs, stirGap = 2, 25 * time.Millisecond
)

// drag follows the pointer from a press to its release. A page learns of each step later than the X server does, and a release
// that overtakes its answers drops nothing. So the bot's drags are paced, whether they come as one action or as several.
type drag struct {
	pressed time.Time
	at      image.Point
	stir    image.Point // a step back along the path; zero until the pointer has moved

	looked   bool
	former   uint32 // the source from before the drag
	refusal  uint32 // the first cursor of drag and drop, which no target has had a say in; 0 while nothing is carried
	accepted bool   // the cursor is now another
}

func (d *drag) note(in Input, held uint8) {
	if held&^wheel == 0 {
		*d = drag{pressed: time.Now()}
	} else if back := d.at.Sub(in.Point); back != (image.Point{}) {
		d.stir = image.Pt(cmp.Compare(back.X, 0), cmp.Compare(back.Y, 0))
	}
	d.at = in.Point
}

func (d *drag) moved() bool { return d.stir != image.Point{} }

// carries reports whether an application has begun a drag and drop.
func (d *drag) carries() bool { return d.refusal != 0 }

const escape = 0xFF1B

var cancelDrag = []keymap.Stroke{{Keysym: escape, Down: true}, {Keysym: escape}}

// awaitsTarget reports whether something is carried that no target has accepted.
func (d *drag) awaitsTarget() bool { return d.carries() && !d.accepted }

func (d *drag) look(ctx context.Context, display *keymap.Display) error {
	state, err := display.DragState(ctx)
	switch {
	case err != nil:
	case !d.looked || state.Source == 0 || state.Source == d.former:
		d.looked, d.former, d.refusal = true, state.Source, 0
	case d.carries():
		d.accepted = state.Cursor != d.refusal
	default:
		if _, err = display.AwaitApplication(ctx); err == nil { // which has by then set its cursor
			state, err = display.DragState(ctx)
			d.refusal, d.accepted = state.Cursor, false
		}
	}
	return err
}

// paceDrag returns when the bot's pointer may go on.
func (w *writer) paceDrag(t turn, j job) error {
	held := j.sender.buttons &^ wheel
	if held == 0 {
		return nil
	}
	if j.input.Point != w.drag.at {
		if err := w.beforeDragMove(t, j); err != nil {
			return err
		}
		if j.input.Buttons&held == held {
			return nil
		}
		if err := w.dragTo(t, j, j.input.Point); err != nil {
			return err
		}
	}
	if w.drag.moved() && j.input.Buttons&held != held {
		return w.beforeDrop(t, j)
	}
	return nil
}

func (w *writer) beforeDragMove(t turn, j job) error {
	moves := echo.Input{Barrier: true, Patience: dragPatience, Rest: botDelays.rest}
	if !w.drag.moved() {
		if err := w.holdPress(t); err != nil {
			return err
		}
		moves.Keys, moves.MustShow = 1, true
	}
	if err := cmp.Or(w.lookAtDrag(t), w.refreshFor(t, j)); err != nil {
		return err
	}
	w.pacer.echo.Expect(t.upstream, moves)
	return nil
}

// holdPress returns once the application has had the press for pressHold.
func (w *writer) holdPress(t turn) error {
	asked := time.Now()
	if err := w.askDisplay(t, notReading, w.pacer.askApplication); err != nil {
		return err
	}
	return wait.For(t, pressHold-asked.Sub(w.drag.pressed))
}

// beforeDrop returns once the application has followed the drag, and a target has accepted whatever it carries.
func (w *writer) beforeDrop(t turn, j job) error {
	arrived := time.Now()
	err := w.askDisplay(t, notReading, func(ctx context.Context, d *keymap.Display) error {
		if !d.Answers(ctx) { // it is no browser, whose pages lag behind it
			w.pacer.echo.Confirm()
		}
		return w.pacer.askApplication(ctx, d)
	})
	if err != nil {
		return err
	}
	for consumed, waiting := w.pacer.echo.Consumed(), true; waiting; {
		select {
		case <-consumed:
			waiting = false
		case <-time.After(stirGap):
		}
		if err := cmp.Or(context.Cause(t), w.lookAtDrag(t)); err != nil {
			return err
		}
	}
	// A page that was slow to react may be as slow with its next step.
	slowness := min(time.Since(arrived), dragPatience) / 4
	// Chromium tells the source what the target said of the move before, so one move is not enough.
	at, stir, began := w.drag.at, w.drag.stir, time.Now()
	for stirs := 0; stirs < minStirs || w.drag.awaitsTarget() && time.Since(began) < targetPatience; stirs++ {
		for _, to := range []image.Point{at.Add(stir), at} {
			if err := w.dragTo(t, j, to); err != nil {
				return err
			}
			if err := wait.For(t, max(stirGap, slowness, time.Since(began)/8)); err != nil {
				return err
			}
			if err := w.lookAtDrag(t); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *writer) dragTo(t turn, j job, to image.Point) error {
	j.input.Point, j.input.Buttons = to, j.sender.buttons
	return w.sendPointer(t, j)
}

func (w *writer) lookAtDrag(t turn) error { return w.askDisplay(t, notReading, w.drag.look) }
