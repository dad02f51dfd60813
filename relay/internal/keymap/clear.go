package keymap

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jezek/xgb/xproto"
)

// Clear removes what could give a human's password away: the selections, the cut buffers and our key bindings.
// The X server must already have received all earlier strokes.
func (d *Display) Clear(ctx context.Context) error {
	defer d.closeAtEndOf(ctx)()
	keys, err := d.Keymap(ctx)
	if err != nil {
		return err
	}
	maps.DeleteFunc(keys.spare, func(_ xproto.Keycode, keysym uint32) bool { return keysym == 0 })

	// The last characters typed should still be read right, but a hung application must not keep them bound.
	patience, cancel := context.WithTimeout(ctx, blindRest)
	defer cancel()
	_ = d.awaitRead(patience, slices.Collect(maps.Keys(keys.spare)))

	for code := range keys.spare {
		d.setKey(code, 0)
	}
	xproto.DeleteProperty(d.x, d.root, d.atoms.bindings)
	for _, selection := range []xproto.Atom{d.atoms.clipboard, xproto.AtomPrimary, xproto.AtomSecondary} {
		xproto.SetSelectionOwner(d.x, xproto.WindowNone, selection, xproto.TimeCurrentTime)
	}
	for buffer := xproto.Atom(xproto.AtomCutBuffer0); buffer <= xproto.AtomCutBuffer7; buffer++ {
		xproto.DeleteProperty(d.x, d.root, buffer)
	}
	if err := d.sync(); err != nil {
		return fmt.Errorf("clearing the selections: %w", err)
	}
	clear(d.lastUsed)
	return nil
}
