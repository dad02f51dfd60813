package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/screenrelay/screenrelay/relay/internal/keymap"
)

func (w *writer) press(t turn, j job) error {
	before := j.sender.keyboard.Clone()
	strokes, err := j.sender.keyboard.Press(j.input.Keysym, j.input.Scancode)
	if err != nil || len(strokes) == 0 {
		return err
	}
	gesture := j.sender.keyboard.Gesture(strokes)
	if err = w.beforeKey(t, j, gesture); err == nil {
		bindErr := w.bind(t, strokes)
		if err = bindErr; err == nil || errors.Is(err, ErrNoDisplay) {
			// Without a display the server may still manage a key by itself, as for any VNC client.
			if err = w.sendStrokes(t, j, strokes, gesture, j.sender == w.gate.bot); err == nil {
				return bindErr
			}
		}
	}
	j.sender.keyboard = before
	return err
}

func (w *writer) lift(t turn, j job) error {
	strokes := j.sender.keyboard.Release(j.input.Keysym, j.input.Scancode)
	w.clicks.beforeLifting(w, t, strokes)
	w.expectLift(t, j, strokes)
	return send(t, strokes)
}

// typeText sends text in chunks, each as large as the application has room for, so that a takeover finds little
// that it cannot stop.
func (w *writer) typeText(t turn, j job) error {
	if keymap.HasForeign(j.input.Text) {
		// Find out before the first character, not in the middle of a password.
		if err := w.withDisplay(t, func(context.Context, *keymap.Display) error { return nil }); err != nil {
			return cannotType(err)
		}
	}
	// A person's single characters are keys in all but name.
	paced := j.sender == w.gate.bot || utf8.RuneCountInString(j.input.Text) > 1
	for text := j.input.Text; text != ""; j.made = (time.Time{}) {
		room, err := w.beforeText(t, text, paced)
		if err != nil {
			return err
		}
		var strokes []keymap.Stroke
		strokes, text = j.sender.keyboard.Type(text, room)
		if err := w.bind(t, strokes); err != nil {
			return err
		}
		if err := w.sendStrokes(t, j, strokes, j.sender.keyboard.Gesture(strokes), paced); err != nil {
			return err
		}
	}
	return nil
}

// sendStrokes sends strokes with CapsLock off, under which Xvnc would change or lose some characters.
func (w *writer) sendStrokes(t turn, j job, strokes []keymap.Stroke, gesture keymap.Gesture, paced bool) error {
	if err := w.refreshFor(t, j); err != nil {
		return err
	}
	return w.guarded(t, j, func() error {
		w.expectKeys(t, j, strokes, gesture, paced)
		w.gate.clipboard.noteKey(gesture)
		w.gate.copies.noteKey(gesture)
		if w.capsLock.Swap(false) {
			strokes = append(keymap.Tap(keymap.CapsLock), strokes...)
		}
		if !j.made.IsZero() && slices.ContainsFunc(strokes, keymap.Stroke.Types) {
			w.gate.cfg.OnPress(j.made)
		}
		return send(t, strokes)
	})
}

func (w *writer) bind(t turn, strokes []keymap.Stroke) error {
	if !slices.ContainsFunc(strokes, func(s keymap.Stroke) bool { return keymap.Foreign(s.Keysym) }) {
		return nil
	}
	if err := w.confirm(t); err != nil {
		return err
	}
	return cannotType(w.withDisplay(t, func(ctx context.Context, d *keymap.Display) error {
		w.bound = true
		return d.Bind(ctx, strokes)
	}))
}

func cannotType(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%w reliably, as it is not on a US keyboard and %w; paste it instead", keymap.ErrCannotType, cause)
}
