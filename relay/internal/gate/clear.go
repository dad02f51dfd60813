package gate

import (
	"context"
	"errors"
	"fmt"
	"image"

	"github.com/screenrelay/screenrelay/relay/internal/keymap"
)

// errOffline means that neither RFB nor X11 reaches the screen. Most likely it has gone, and its clipboard with it.
var errOffline = errors.New("the screen is offline")

// clear leaves nothing on the screen from which the bot could get what a human typed or pasted.
func (ty *typist) clear(t turn) error {
	if t.upstream != nil {
		// This also replaces the text that the connection itself keeps, to give to the screen on request.
		if err := ty.emptyClipboard(t); err != nil {
			return err
		}
	}
	err := ty.withDisplay(t, func(ctx context.Context, d *keymap.Display) error { return d.Clear(ctx) })
	switch {
	case err == nil:
		ty.bound = false
	case t.upstream == nil:
		return errOffline
	case ty.bound || t.Err() != nil:
		return err
	case !errors.Is(err, ErrNoDisplay):
		ty.gate.cfg.OnError(fmt.Errorf("the clipboard was cleared over RFB alone: %w", err))
	}
	return nil
}

func (ty *typist) emptyClipboard(t turn) error {
	if err := ty.confirm(t); err != nil {
		return err
	}
	if err := t.upstream.SendClipboard(""); err != nil {
		return err
	}
	return ty.confirm(t)
}

// clearAt returns a chore that clears the screen, unless control has moved on from epoch.
func (ty *typist) clearAt(epoch uint64) func(turn) error {
	return func(t turn) error {
		if ty.gate.Lease().Epoch != epoch {
			return ErrStaleEpoch
		}
		return ty.clear(t)
	}
}

// clearIfOwed clears up after a hand-back that was forced, made offline, or made by another process.
func (ty *typist) clearIfOwed(t turn) error {
	store, now := ty.gate.cfg.Store, ty.gate.Lease()
	if !t.live || now.Human || !store.Uncleared() {
		return nil
	}
	if err := ty.clear(t); err != nil {
		return fmt.Errorf("%w: %w", ErrNotCleared, err)
	}
	store.MarkCleared(now.Epoch)
	return nil
}

// catchUp does what was left undone while the screen was away. Xvnc releases the keys of a connection that
// ends, but not its buttons, and that connection may have been an earlier relay's.
func (ty *typist) catchUp(t turn) error {
	if t.upstream != ty.caughtUp && ty.gate.cfg.Store.Uncleared() {
		if err := t.upstream.SendPointer(ty.locatePointer(t), 0); err != nil {
			return err
		}
	}
	ty.caughtUp = t.upstream
	return ty.clearIfOwed(t)
}

// locatePointer asks the display, and without one goes by where a holder last put the pointer.
func (ty *typist) locatePointer(t turn) image.Point {
	_ = ty.withDisplay(t, func(ctx context.Context, d *keymap.Display) error {
		at, err := d.Pointer(ctx)
		if err == nil {
			ty.pointer = at
		}
		return err
	})
	return ty.pointer
}
