package rig

import (
	"slices"

	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"
)

// Tap presses and releases the key that bears the keysym, with no modifiers.
// Unlike xdotool it starts no process, so it can be timed.
func (d *Display) Tap(keysym uint32) {
	d.tb.Helper()
	setup := xproto.Setup(d.conn)
	keymap, err := xproto.GetKeyboardMapping(d.conn, setup.MinKeycode, byte(setup.MaxKeycode-setup.MinKeycode+1)).Reply()
	Check(d.tb, err)
	index := slices.Index(keymap.Keysyms, xproto.Keysym(keysym))
	if index < 0 {
		d.tb.Fatalf("no key bears keysym %#x", keysym)
	}
	keycode := byte(setup.MinKeycode) + byte(index/int(keymap.KeysymsPerKeycode))
	xtest.FakeInput(d.conn, xproto.KeyPress, keycode, 0, d.root, 0, 0, 0)
	Check(d.tb, xtest.FakeInputChecked(d.conn, xproto.KeyRelease, keycode, 0, d.root, 0, 0, 0).Check())
}
