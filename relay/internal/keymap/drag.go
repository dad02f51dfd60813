package keymap

import (
	"context"
	"errors"
	"fmt"

	"github.com/jezek/xgb/xfixes"
	"github.com/jezek/xgb/xproto"
)

// DragState is what the X server shows of drag and drop.
type DragState struct {
	// Source is the window that offers something to drop, by XDND, or 0. Some programs stay that after their drag.
	Source uint32
	// Cursor numbers the pointer's shape, which a source changes over a target that would take its offer.
	Cursor uint32
}

// DragState asks for that.
func (d *Display) DragState(ctx context.Context) (DragState, error) {
	defer d.closeAtEndOf(ctx)()
	if err := d.useFixes(); err != nil {
		return DragState{}, err
	}
	sourceCookie := xproto.GetSelectionOwner(d.x, d.atoms.dragged)
	cursor, cursorErr := xfixes.GetCursorImage(d.x).Reply()
	source, err := sourceCookie.Reply()
	if err = errors.Join(err, cursorErr); err != nil {
		return DragState{}, fmt.Errorf("following a drag: %w", err)
	}
	return DragState{Source: uint32(source.Owner), Cursor: cursor.CursorSerial}, nil
}

// Answers reports whether the focused application answers pings.
func (d *Display) Answers(ctx context.Context) bool {
	defer d.closeAtEndOf(ctx)()
	_, ping := d.pingable()
	return ping != nil
}
