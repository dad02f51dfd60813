package gate

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/relay/internal/keymap"
)

// absentDisplayRest is how long a person's keys do without a display that could not be opened, rather than each try again.
const absentDisplayRest = 5 * time.Second

var errLayoutChanged = fmt.Errorf("%w reliably, as the screen's keyboard layout changed meanwhile; check what has arrived, and type it again",
	keymap.ErrCannotType)

// layout is what is known of the screen's keymap.
type layout struct {
	keys  *keymap.Keymap // the last one read; nil if none could be
	asked time.Time
}

// readKeymap brings the layout up to date, if there is a display. Unless it must be sure, it goes by the display's events,
// so that a person's key costs no round trip.
func (w *writer) readKeymap(t turn, sure bool) error {
	l := &w.layout
	if !sure && (w.display != nil && w.display.Unchanged(l.keys) || w.display == nil && time.Since(l.asked) < absentDisplayRest) {
		return nil
	}
	l.asked = time.Now()
	return w.askDisplay(t, "its X display is not answering", func(ctx context.Context, d *keymap.Display) error {
		keys, err := d.Keymap(ctx)
		if err == nil {
			l.keys = keys
			w.capsLock.Store(keys.CapsLock)
		}
		return err
	})
}

// checkKeymap is readKeymap that fails if the keys of the strokes last sent have changed under them.
func (w *writer) checkKeymap(t turn, sure bool, sent []keymap.Stroke) error {
	before := w.layout.keys
	if err := w.readKeymap(t, sure); err != nil {
		return err
	}
	if before.Moved(sent, w.layout.keys) {
		return errLayoutChanged
	}
	return nil
}

func (w *writer) needsBinding(strokes []keymap.Stroke, g keymap.Gesture) bool {
	return slices.ContainsFunc(strokes, func(s keymap.Stroke) bool { return s.Down && w.layout.keys.Needs(s.Keysym, g) })
}

func (w *writer) bind(t turn, strokes []keymap.Stroke, g keymap.Gesture) error {
	if !w.needsBinding(strokes, g) {
		return nil
	}
	if err := w.confirm(t); err != nil {
		return err
	}
	return cannotType(w.withDisplay(t, func(ctx context.Context, d *keymap.Display) error {
		w.bound = true
		keys, err := d.Bind(ctx, strokes, g)
		if err == nil {
			w.layout.keys = keys
		}
		return err
	}))
}

func cannotType(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%w reliably, as it needs a key beyond the screen's layout and %w; paste it instead", keymap.ErrCannotType, cause)
}

// toggleCapitals is the bot's CapsLock. A person's stays on their own keyboard.
func (w *writer) toggleCapitals(t turn, j job) error {
	if err := w.readKeymap(t, true); err != nil {
		return err
	}
	j.sender.keyboard.Capitals = !j.sender.keyboard.Capitals && !w.capsLock.Load()
	return w.sendStrokes(t, j, nil, keymap.Modifying, true)
}

// setLocks returns the taps that must precede strokes. CapsLock goes off, since Xvnc would change or lose some characters under it,
// except for plain keys of a bot that has turned it on. NumLock follows the bot's keypad, or Xvnc would take another key.
func (w *writer) setLocks(j job, strokes []keymap.Stroke, g keymap.Gesture) (taps []keymap.Stroke) {
	plain := j.input.Kind == KeyDown && (g == keymap.Modifying || g == keymap.Typing) && !w.needsBinding(strokes, g)
	if on := plain && j.sender.keyboard.Capitals; w.capsLock.Swap(on) != on {
		taps = keymap.Tap(keymap.CapsLock)
	}
	if switched, on := keymap.OnKeypad(j.input.Keysym); switched && j.sender == w.gate.bot && w.layout.keys != nil && on != w.layout.keys.NumLock {
		taps = append(taps, keymap.Tap(keymap.NumLock)...)
	}
	return taps
}
