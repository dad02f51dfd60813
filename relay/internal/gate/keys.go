package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/relay/internal/keymap"
)

// displayPatience bounds one use of the X display, from dialling it to the focused application's answer.
const displayPatience = 5 * time.Second

var errDisplayStalled = errors.New("the X display or the focused application is not answering")

func (ty *typist) press(t turn, j job) error {
	before := j.hand.keyboard.Clone()
	strokes, err := j.hand.keyboard.Press(j.input.Keysym, j.input.Scancode)
	if err != nil || len(strokes) == 0 {
		return err
	}
	bindErr := ty.bind(t, strokes)
	if err = bindErr; err == nil || errors.Is(err, ErrNoDisplay) {
		// Without a display the server may still manage a key by itself, as for any VNC client.
		if err = ty.strike(t, j, strokes); err == nil {
			return bindErr
		}
	}
	j.hand.keyboard = before
	return err
}

func (ty *typist) typeText(t turn, j job) error {
	if keymap.HasForeign(j.input.Text) {
		// Find out before the first character, not in the middle of a password.
		if err := ty.withDisplay(t, func(context.Context, *keymap.Display) error { return nil }); err != nil {
			return cannotType(err)
		}
	}
	first, pace := true, pacer{}
	for strokes := range j.hand.keyboard.Type(j.input.Text) {
		if !first {
			// One piece at a time is on its way, so that a takeover finds little that it cannot stop.
			if err := ty.confirm(t); err != nil {
				return err
			}
		}
		if !first && j.hand == ty.gate.bot {
			if err := pace.wait(ty, t); err != nil {
				return err
			}
		}
		if err := ty.bind(t, strokes); err != nil {
			return err
		}
		if err := ty.strike(t, j, strokes); err != nil {
			return err
		}
		first, j.made = false, time.Time{}
		pace.sent(len(strokes))
	}
	return nil
}

// strike sends strokes with CapsLock off, under which Xvnc would change or lose some characters.
func (ty *typist) strike(t turn, j job, strokes []keymap.Stroke) error {
	return ty.guarded(t, j, func() error {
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

// withDisplay calls use with the X display, which it opens if need be.
func (ty *typist) withDisplay(t turn, use func(context.Context, *keymap.Display) error) (err error) {
	ctx, cancel := context.WithTimeoutCause(t, displayPatience, errDisplayStalled)
	defer cancel()
	if ty.display != nil && ty.display.Lost() {
		ty.closeDisplay()
	}
	if ty.display == nil {
		ty.display, err = ty.gate.cfg.OpenDisplay(ctx)
	}
	if err == nil {
		err = use(ctx, ty.display)
	}
	if ctx.Err() != nil {
		ty.closeDisplay()
		return context.Cause(ctx)
	}
	return err
}

func (ty *typist) closeDisplay() {
	if ty.display != nil {
		ty.display.Close()
		ty.display = nil
	}
}
