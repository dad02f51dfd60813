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

func (ty *typist) press(t turn, j job) error {
	before := j.hand.keyboard.Clone()
	strokes, err := j.hand.keyboard.Press(j.input.Keysym, j.input.Scancode)
	if err != nil || len(strokes) == 0 {
		return err
	}
	gesture := j.hand.keyboard.Gesture(strokes)
	if err = ty.beforeKey(t, j, gesture); err == nil {
		bindErr := ty.bind(t, strokes)
		if err = bindErr; err == nil || errors.Is(err, ErrNoDisplay) {
			// Without a display the server may still manage a key by itself, as for any VNC client.
			if err = ty.strike(t, j, strokes, gesture, j.hand == ty.gate.bot); err == nil {
				return bindErr
			}
		}
	}
	j.hand.keyboard = before
	return err
}

func (ty *typist) lift(t turn, j job) error {
	strokes := j.hand.keyboard.Release(j.input.Keysym, j.input.Scancode)
	ty.clicks.beforeLifting(ty, t, strokes)
	ty.expectLift(t, j, strokes)
	return send(t, strokes)
}

// typeText sends text in pieces, each as large as the application has room for, so that a takeover finds little
// that it cannot stop.
func (ty *typist) typeText(t turn, j job) error {
	if keymap.HasForeign(j.input.Text) {
		// Find out before the first character, not in the middle of a password.
		if err := ty.withDisplay(t, func(context.Context, *keymap.Display) error { return nil }); err != nil {
			return cannotType(err)
		}
	}
	// A person's single characters are keys in all but name.
	paced := j.hand == ty.gate.bot || utf8.RuneCountInString(j.input.Text) > 1
	for text := j.input.Text; text != ""; j.made = (time.Time{}) {
		room, err := ty.beforeText(t, text, paced)
		if err != nil {
			return err
		}
		var strokes []keymap.Stroke
		strokes, text = j.hand.keyboard.Type(text, room)
		if err := ty.bind(t, strokes); err != nil {
			return err
		}
		if err := ty.strike(t, j, strokes, j.hand.keyboard.Gesture(strokes), paced); err != nil {
			return err
		}
	}
	return nil
}

// strike sends strokes with CapsLock off, under which Xvnc would change or lose some characters.
func (ty *typist) strike(t turn, j job, strokes []keymap.Stroke, gesture keymap.Gesture, paced bool) error {
	if err := ty.refreshFor(t, j); err != nil {
		return err
	}
	return ty.guarded(t, j, func() error {
		ty.expectKeys(t, j, strokes, gesture, paced)
		ty.gate.clipboard.noteKey(gesture)
		ty.gate.copies.noteKey(gesture)
		if ty.capsLock.Swap(false) {
			strokes = append(keymap.Tap(keymap.CapsLock), strokes...)
		}
		if !j.made.IsZero() && slices.ContainsFunc(strokes, keymap.Stroke.Types) {
			ty.gate.cfg.OnPress(j.made)
		}
		return send(t, strokes)
	})
}

func (ty *typist) bind(t turn, strokes []keymap.Stroke) error {
	if !slices.ContainsFunc(strokes, func(s keymap.Stroke) bool { return keymap.Foreign(s.Keysym) }) {
		return nil
	}
	if err := ty.confirm(t); err != nil {
		return err
	}
	return cannotType(ty.withDisplay(t, func(ctx context.Context, d *keymap.Display) error {
		ty.bound = true
		return d.Bind(ctx, strokes)
	}))
}

func cannotType(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%w reliably, as it is not on a US keyboard and %w; paste it instead", keymap.ErrCannotType, cause)
}
