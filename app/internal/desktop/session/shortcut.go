package session

import (
	"slices"

	"github.com/jezek/xgb/xproto"
)

// watchTerminalChord tells of each ctrl+alt+t, which no application then gets, for as long as the X server runs.
func (x display) watchTerminalChord() <-chan struct{} {
	pressed := make(chan struct{})
	key := x.grabTerminalChord(0)
	go func() {
		var released xproto.Timestamp
		for {
			event, err := x.WaitForEvent()
			switch event := event.(type) {
			case nil:
				if err == nil {
					return
				}
			case xproto.MappingNotifyEvent:
				key = x.grabTerminalChord(key)
			case xproto.KeyReleaseEvent:
				released = event.Time
			case xproto.KeyPressEvent:
				if event.Detail == key && event.Time != released { // a held key repeats as a release and a press at one time
					pressed <- struct{}{}
				}
			}
		}
	}()
	return pressed
}

// grabTerminalChord moves the grab from one key to that which has t now, if any has, and returns the key that it is on.
func (x display) grabTerminalChord(from xproto.Keycode) xproto.Keycode {
	setup, root := xproto.Setup(x.Conn), x.screen().Root
	keys, err := xproto.GetKeyboardMapping(x.Conn, setup.MinKeycode, byte(setup.MaxKeycode-setup.MinKeycode+1)).Reply()
	if err != nil || !slices.Contains(keys.Keysyms, 't') {
		return from
	}
	to := setup.MinKeycode + xproto.Keycode(slices.Index(keys.Keysyms, 't')/int(keys.KeysymsPerKeycode))
	if to == from {
		return from
	}
	const chord, capsLock, numLock = xproto.ModMaskControl | xproto.ModMask1, xproto.ModMaskLock, xproto.ModMask2
	xproto.UngrabKey(x.Conn, xproto.GrabAny, root, xproto.ModMaskAny)
	for _, locks := range []uint16{0, capsLock, numLock, capsLock | numLock} {
		xproto.GrabKey(x.Conn, false, root, chord|locks, to, xproto.GrabModeAsync, xproto.GrabModeAsync)
	}
	return to
}
