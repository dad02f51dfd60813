package keymap

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/screenrelay/screenrelay/internal/wait"
)

// bindPause lets applications learn of a new binding before its key arrives. Without it Chromium types the old one.
const bindPause = 30 * time.Millisecond

// spares is the part of the server's keymap that we may change.
type spares struct {
	bound map[xproto.Keycode]uint32 // by a relay; 0 where the keycode is empty
	fixed map[uint32]bool           // the keysyms that other keys have, alone or with Shift
}

// Bind gives every foreign keysym among strokes a key, and returns when they may be sent.
// The X server must already have received all earlier strokes, whose keycodes may be recycled.
func (d *Display) Bind(ctx context.Context, strokes []Stroke) error {
	defer d.closeAtEndOf(ctx)()
	// Reading the keymap each time costs one round trip, and is right even after setxkbmap or a restart.
	keys, err := d.readSpares()
	if err != nil {
		return err
	}
	used, fresh, err := d.assign(keys, strokes)
	if err != nil {
		return err
	}
	if len(fresh) > 0 {
		if err := d.rebind(ctx, keys, fresh); err != nil {
			return err
		}
	}
	for _, code := range used {
		d.lastUsed[code] = time.Now()
	}
	return nil
}

// assign picks the keycodes for strokes: those that have the keysym already, then the longest unused.
func (d *Display) assign(keys spares, strokes []Stroke) (used []xproto.Keycode, fresh map[xproto.Keycode]uint32, err error) {
	wanted := map[uint32]bool{}
	for _, s := range strokes {
		if Foreign(s.Keysym) && !keys.fixed[s.Keysym] {
			wanted[s.Keysym] = true
		}
	}
	var free []xproto.Keycode
	for _, code := range slices.Sorted(maps.Keys(keys.bound)) {
		if wanted[keys.bound[code]] {
			delete(wanted, keys.bound[code])
			used = append(used, code)
		} else {
			free = append(free, code)
		}
	}
	if len(wanted) > len(free) {
		return nil, nil, errors.New("the screen's keymap has too few spare keycodes; run setxkbmap us on it")
	}
	slices.SortStableFunc(free, func(a, b xproto.Keycode) int { return d.lastUsed[a].Compare(d.lastUsed[b]) })
	fresh = map[xproto.Keycode]uint32{}
	for keysym := range wanted {
		fresh[free[0]] = keysym
		used, free = append(used, free[0]), free[1:]
	}
	return used, fresh, nil
}

func (d *Display) rebind(ctx context.Context, keys spares, fresh map[xproto.Keycode]uint32) error {
	if err := d.awaitRead(ctx, slices.Collect(maps.Keys(fresh))); err != nil {
		return err
	}
	maps.Copy(keys.bound, fresh)
	d.recordBindings(keys.bound)
	for code, keysym := range fresh {
		d.setKey(code, keysym)
	}
	if err := d.sync(); err != nil {
		return fmt.Errorf("binding a key: %w", err)
	}
	if _, err := d.AwaitApplication(ctx); err != nil { // the pause is no use to one that is stalled
		return err
	}
	return wait.For(ctx, bindPause)
}

// setKey puts keysym on both levels, so that Shift does not matter.
func (d *Display) setKey(code xproto.Keycode, keysym uint32) {
	xproto.ChangeKeyboardMapping(d.x, 1, code, 2, []xproto.Keysym{xproto.Keysym(keysym), xproto.Keysym(keysym)})
}

// recordBindings lists ours on the root window, as pairs of keycode and keysym,
// so that a relay that was killed can tell them from real keys when it is back.
func (d *Display) recordBindings(bound map[xproto.Keycode]uint32) {
	var pairs []byte
	var count uint32
	for code, keysym := range bound {
		pair := make([]byte, 8)
		pair[0] = byte(code)
		xgb.Put32(pair[4:], keysym)
		pairs, count = append(pairs, pair...), count+2
	}
	xproto.ChangeProperty(d.x, xproto.PropModeReplace, d.root, d.atoms.bindings, xproto.AtomCardinal, 32, count, pairs)
}

func (d *Display) readSpares() (spares, error) {
	first := d.setup.MinKeycode
	mappingCookie := xproto.GetKeyboardMapping(d.x, first, byte(d.setup.MaxKeycode-first+1))
	record, recordErr := xproto.GetProperty(d.x, false, d.root, d.atoms.bindings, xproto.AtomCardinal, 0, 2*256).Reply()
	mapping, err := mappingCookie.Reply()
	if err != nil || recordErr != nil {
		return spares{}, fmt.Errorf("reading the keymap: %w", errors.Join(err, recordErr))
	}
	recorded := map[xproto.Keycode]uint32{}
	for pairs := record.Value; len(pairs) >= 8; pairs = pairs[8:] {
		recorded[xproto.Keycode(pairs[0])] = xgb.Get32(pairs[4:])
	}
	keys := spares{bound: map[xproto.Keycode]uint32{}, fixed: map[uint32]bool{}}
	code := first
	for levels := range slices.Chunk(mapping.Keysyms, max(1, int(mapping.KeysymsPerKeycode))) {
		switch keysym := uint32(levels[0]); {
		case code == first: // empty, but xdotool borrows it and Chromium takes it for no key
		case slices.Max(levels) == 0, keysym != 0 && keysym == recorded[code]:
			keys.bound[code] = keysym
		default:
			keys.fixed[keysym], keys.fixed[uint32(levels[min(1, len(levels)-1)])] = true, true
		}
		code++
	}
	return keys, nil
}
