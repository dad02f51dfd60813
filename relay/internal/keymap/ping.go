package keymap

import (
	"context"
	"slices"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

const (
	// blindRest is how long a keycode keeps its keysym for an application that answers no pings, such as xterm.
	blindRest = 500 * time.Millisecond
	// pingTag fills a field that applications echo, and tells our pings from a window manager's.
	pingTag = 0x53524C59
)

// awaitRead returns once the keycodes can be given other keysyms. An application looks a key up when it gets
// round to the event, so rebinding any sooner would make a busy one read the wrong character.
func (d *Display) awaitRead(ctx context.Context, codes []xproto.Keycode) error {
	var lastUsed time.Time
	for _, code := range codes {
		if d.lastUsed[code].After(lastUsed) {
			lastUsed = d.lastUsed[code]
		}
	}
	if !lastUsed.After(d.caughtUp) {
		return nil
	}
	window, found := d.pingable()
	if !found {
		return sleep(ctx, blindRest-time.Since(lastUsed))
	}
	asked := time.Now()
	if err := d.ping(ctx, window); err != nil {
		return err
	}
	d.caughtUp = asked
	return nil
}

// ping returns when the window's application has handled every earlier event (EWMH, _NET_WM_PING).
func (d *Display) ping(ctx context.Context, window xproto.Window) error {
	d.pings++
	data := xproto.ClientMessageDataUnionData32New([]uint32{uint32(d.atoms.ping), d.pings, uint32(window), pingTag, 0})
	event := xproto.ClientMessageEvent{Format: 32, Window: window, Type: d.atoms.protocols, Data: data}
	xproto.SendEvent(d.x, false, window, xproto.EventMaskNoEvent, string(event.Bytes()))
	for {
		select {
		case answered := <-d.pongs:
			if answered == d.pings {
				return nil
			}
		case <-time.After(blindRest):
			if focused, _ := d.pingable(); focused != window {
				return nil // it closed, or the keys now go elsewhere
			}
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// pingable finds the window that answers pings for the application that gets the keys.
// An error on the way means that a window has just closed, or shows at the caller's next request.
func (d *Display) pingable() (window xproto.Window, found bool) {
	for window = d.focused(); window != xproto.WindowNone && window != d.root; {
		protocols, err := xproto.GetProperty(d.x, false, window, d.atoms.protocols, xproto.AtomAtom, 0, 32).Reply()
		if err != nil {
			break
		}
		for atom := range slices.Chunk(protocols.Value, 4) {
			if len(atom) == 4 && xproto.Atom(xgb.Get32(atom)) == d.atoms.ping {
				return window, true
			}
		}
		tree, err := xproto.QueryTree(d.x, window).Reply()
		if err != nil {
			break
		}
		window = tree.Parent
	}
	return xproto.WindowNone, false
}

func (d *Display) focused() xproto.Window {
	focus, err := xproto.GetInputFocus(d.x).Reply()
	if err != nil {
		return xproto.WindowNone
	}
	if focus.Focus != xproto.InputFocusPointerRoot {
		return focus.Focus
	}
	// Without a window manager, keys go to the window under the pointer.
	pointer, err := xproto.QueryPointer(d.x, d.root).Reply()
	if err != nil {
		return xproto.WindowNone
	}
	return pointer.Child
}
