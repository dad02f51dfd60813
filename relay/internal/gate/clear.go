package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/screenrelay/screenrelay/internal/lease"
	"github.com/screenrelay/screenrelay/relay/internal/keymap"
)

// errOffline means that neither RFB nor X11 reaches the screen. Most likely it has gone, and its clipboard with it.
var errOffline = errors.New("the screen is offline")

// sitter tells one human from the next, even if they share a viewer's ID. It is zero for nobody.
type sitter struct {
	viewerID string
	sitting  int
}

func (g *Gate) sitter(l lease.Lease) sitter {
	g.mu.Lock()
	defer g.mu.Unlock()
	if l.ViewerID == "" {
		return sitter{}
	}
	return sitter{l.ViewerID, g.sitting}
}

// ChangeSeat says that another person may be acting under the holder's ID from now on, so that the screen is cleared.
func (g *Gate) ChangeSeat() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.sitting++; g.queue.hasRoom(Input{}) {
		g.pushLocked(job{chore: g.typist.clearIfOwed})
	}
}

// clear leaves nothing on the screen from which the next holder could get what a human typed or pasted.
func (ty *typist) clear(t turn) error {
	ty.gate.clipboard.forget()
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
		err := ty.clear(t)
		if err == nil {
			ty.lastHuman = sitter{}
		}
		return err
	}
}

// clearIfOwed clears up after a hand-back that was forced, made offline, or made by another process,
// and between one human and the next.
func (ty *typist) clearIfOwed(t turn) error {
	store, now := ty.gate.cfg.Store, ty.gate.Lease()
	owed, holder := store.Uncleared(), ty.gate.sitter(now)
	if now.Human {
		ty.lastHuman = cmp.Or(ty.lastHuman, holder)
		owed = now.ViewerID != "" && holder != ty.lastHuman
	}
	if !t.live || !owed {
		return nil
	}
	if err := ty.clear(t); err != nil {
		return fmt.Errorf("%w: %w", ErrNotCleared, err)
	}
	if ty.lastHuman = holder; !now.Human {
		store.MarkCleared(now.Epoch)
	}
	return nil
}

// beginTurn readies the screen for whoever holds it now.
func (ty *typist) beginTurn(t turn) error {
	if t.live && ty.gate.Lease().Human {
		ty.gate.clipboard.forgetIntent()
		ty.gate.copies.watch(t)
	}
	return ty.clearIfOwed(t)
}

// catchUp does what was left undone while the screen was away.
func (ty *typist) catchUp(t turn) error {
	if t.upstream != ty.caughtUp {
		if err := ty.liftStuckButtons(t); err != nil {
			return err
		}
	}
	ty.caughtUp = t.upstream
	return ty.beginTurn(t)
}
