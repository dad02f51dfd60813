package gate

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/screenrelay/screenrelay/relay/internal/echo"
	"github.com/screenrelay/screenrelay/relay/internal/keymap"
)

const (
	// confirmPatience is how long input may wait for the screen before it is too late to deliver.
	confirmPatience = 2 * time.Second
	// confirmLife is how long one answer from the screen vouches for a burst of input.
	confirmLife = 20 * time.Millisecond
)

// typist writes input to the screen. All but capsLock belongs to its goroutine.
type typist struct {
	gate     *Gate
	capsLock atomic.Bool

	holding     map[*Hand]struct{} // those that may hold keys or buttons
	pointer     pointerRecord
	pacer       pacer
	clicks      clicks
	asked       time.Time // when the last confirmation was asked for
	caughtUp    Upstream  // the last connection that catchUp has seen
	display     *keymap.Display
	silentUntil time.Time // see silentDisplayRest
	bound       bool      // keys were bound since the last clearing
	lastHuman   sitter    // the holder since then, if any
}

func (ty *typist) run() {
	defer ty.closeDisplay()
	ty.pointer.load(ty.gate.cfg.Dir)
	ty.pacer.echo = echo.NewWatcher(ty.gate.ctx)
	defer ty.pacer.echo.Wait()
	for {
		j, t, ok := ty.gate.next()
		if !ok {
			return
		}
		if j.chore == nil {
			ty.deliver(t, j)
		} else if err := j.chore(t); j.done != nil {
			j.done <- err
		} else if err != nil && t.Err() == nil {
			ty.gate.cfg.OnError(err)
		}
	}
}

func (ty *typist) deliver(t turn, j job) {
	ty.holding[j.hand] = struct{}{}
	if j.hand != ty.gate.bot {
		ty.gate.copies.watch(t)
	}
	err := ty.perform(t, j)
	switch stalled := errors.Is(err, ErrUnreachable) || errors.Is(err, errDisplayStalled); {
	case err == nil:
	case t.Err() != nil:
		j.fail(context.Cause(t))
	case !stalled && (errors.Is(err, keymap.ErrCannotType) || j.input.Kind == Resize):
		j.hand.notify(Notice{Err: err})
	default:
		// What follows would land late, or paste the clipboard's former text.
		ty.gate.interrupt(t.Context, err)
		j.fail(err)
	}
}

func (ty *typist) perform(t turn, j job) error {
	if kind := j.input.Kind; kind == KeyDown || kind == Text {
		if err := ty.clicks.beforeTyping(ty, t); err != nil {
			return err
		}
	}
	switch in := j.input; in.Kind {
	case KeyDown:
		return ty.press(t, j)
	case KeyUp:
		return ty.lift(t, j)
	case Text:
		return ty.typeText(t, j)
	case Pointer:
		return ty.point(t, j)
	case Clipboard:
		return ty.setClipboard(t, j)
	case Resize:
		return ty.guarded(t, j, func() error { return t.upstream.RequestSize(in.Point) })
	default:
		return ty.release(t, j.hand)
	}
}

// guarded writes only to a screen that has just answered, and under a lease that has just been read.
// Bytes in the socket of a frozen screen cannot be taken back, and would land whenever it thaws.
func (ty *typist) guarded(t turn, j job, write func() error) error {
	if !ty.gate.cfg.Remote && (ty.asked.Before(j.made) || time.Since(ty.asked) > confirmLife) {
		if err := ty.confirm(t); err != nil {
			return err
		}
	}
	if ty.gate.Lease(); t.Err() != nil {
		return context.Cause(t)
	}
	return write()
}

func (ty *typist) confirm(t turn) error {
	if !t.live {
		return ErrUnreachable
	}
	ctx, cancel := context.WithTimeout(t, confirmPatience)
	defer cancel()
	asked := time.Now()
	if err := t.upstream.RoundTrip(ctx); err != nil {
		return fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	ty.asked = asked
	return nil
}

func (ty *typist) point(t turn, j job) error {
	pressed := j.input.Buttons &^ j.hand.buttons
	if pressed != 0 {
		if err := ty.beforeButton(t, j); err != nil {
			return err
		}
	}
	return ty.guarded(t, j, func() error {
		if pressed != 0 {
			ty.gate.cfg.OnPress(j.made)
		}
		ty.expectButtons(t, j)
		ty.gate.clipboard.notePointer(j.input.Point, j.hand.buttons, j.input.Buttons, j.hand.keyboard.HoldsShift())
		ty.gate.copies.notePointer(j.hand, j.input.Buttons)
		ty.clicks.note(j.hand.buttons, j.input.Buttons)
		j.hand.buttons = j.input.Buttons
		ty.gate.cfg.OnPointer(j.input.Point)
		return ty.pointer.send(t, j.input.Point, j.hand.buttons)
	})
}

// release needs no guard: letting go is right however late it lands.
func (ty *typist) release(t turn, h *Hand) error {
	strokes, buttons := h.keyboard.ReleaseAll(), h.buttons
	h.buttons = 0
	delete(ty.holding, h)
	if t.upstream == nil {
		return nil // Xvnc has released the keys, and catchUp sees to the buttons
	}
	if buttons != 0 {
		ty.clicks.note(buttons, 0)
		if err := ty.pointer.send(t, ty.pointer.at, 0); err != nil {
			return err
		}
	}
	return send(t, strokes)
}

func (ty *typist) releaseEveryone(t turn) error {
	for h := range ty.holding {
		_ = ty.release(t, h) // a connection that cannot be written to is about to end, which releases too
	}
	return nil
}

func send(t turn, strokes []keymap.Stroke) error {
	for _, s := range strokes {
		if err := t.upstream.SendKey(s.Keysym, s.Down); err != nil {
			return err
		}
	}
	return nil
}
