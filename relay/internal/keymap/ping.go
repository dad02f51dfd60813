package keymap

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/screenrelay/screenrelay/internal/wait"
)

const (
	// blindRest is how long a keycode keeps its keysym when the application answers no pings.
	blindRest = 500 * time.Millisecond
	pingPoll  = 5 * time.Millisecond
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
	window, ping := d.pingable()
	if ping == nil {
		if rest := blindRest - time.Since(lastUsed); rest > 0 {
			return wait.For(ctx, rest)
		}
		return nil
	}
	return d.awaitAnswer(ctx, window, ping)
}

// AwaitApplication returns once the focused application has read the keys that the X server has received,
// or at once if it answers no pings. Only xterm's answer shows that they are also handled: others may have
// merely passed them on to another process.
func (d *Display) AwaitApplication(ctx context.Context) (handled bool, err error) {
	defer d.closeAtEndOf(ctx)()
	if window, ping := d.pingable(); ping != nil {
		return d.isXterm(window), d.awaitAnswer(ctx, window, ping)
	}
	return false, nil
}

func (d *Display) isXterm(window xproto.Window) bool {
	return bytes.HasSuffix(d.property(window, xproto.AtomWmClass, xproto.AtomString), []byte("XTerm\x00"))
}

func (d *Display) awaitAnswer(ctx context.Context, window xproto.Window, ping ping) error {
	asked := time.Now()
	for answered := ping(window); !answered(); {
		if err := wait.For(ctx, pingPoll); err != nil {
			return err
		}
		if focused, _ := d.pingable(); focused != window {
			return wait.For(ctx, blindRest) // it closed, or the keys now go elsewhere
		}
	}
	d.caughtUp = asked
	return nil
}

// A ping sends a window an event, which its application answers once it has handled every earlier one.
type ping func(xproto.Window) (answered func() bool)

// pingEWMH is _NET_WM_PING, which Chromium, GTK and Qt answer.
func (d *Display) pingEWMH(window xproto.Window) (answered func() bool) {
	d.pings++
	d.sendMessage(window, d.atoms.protocols, uint32(d.atoms.ping), d.pings, uint32(window), pingTag, 0)
	return func() bool { return d.pong.Load() == d.pings }
}

// pingXterm makes a request in no valid version of Xmu's Editres protocol.
// xterm refuses it by taking the selection that the request names.
func (d *Display) pingXterm(window xproto.Window) (answered func() bool) {
	xproto.SetSelectionOwner(d.x, xproto.WindowNone, d.atoms.answer, xproto.TimeCurrentTime)
	d.sendMessage(window, d.atoms.editres, xproto.TimeCurrentTime, uint32(d.atoms.answer), 0, 0, 0)
	return func() bool {
		selection, err := xproto.GetSelectionOwner(d.x, d.atoms.answer).Reply()
		return err == nil && selection.Owner != xproto.WindowNone
	}
}

func (d *Display) sendMessage(window xproto.Window, kind xproto.Atom, data ...uint32) {
	event := xproto.ClientMessageEvent{Format: 32, Window: window, Type: kind, Data: xproto.ClientMessageDataUnionData32New(data)}
	xproto.SendEvent(d.x, false, window, xproto.EventMaskNoEvent, string(event.Bytes()))
}

// pingable finds the window that answers for the application that gets the keys, and how to ask it.
// An error on the way means that a window has just closed, or shows at the caller's next request.
func (d *Display) pingable() (xproto.Window, ping) {
	for window := d.focused(); window != xproto.WindowNone && window != d.root; {
		for atom := range slices.Chunk(d.property(window, d.atoms.protocols, xproto.AtomAtom), 4) {
			if len(atom) == 4 && xproto.Atom(xgb.Get32(atom)) == d.atoms.ping {
				return window, d.pingEWMH
			}
		}
		if d.isXterm(window) {
			return window, d.pingXterm
		}
		tree, err := xproto.QueryTree(d.x, window).Reply()
		if err != nil {
			break
		}
		window = tree.Parent
	}
	return xproto.WindowNone, nil
}

func (d *Display) property(window xproto.Window, name, kind xproto.Atom) []byte {
	reply, err := xproto.GetProperty(d.x, false, window, name, kind, 0, 64).Reply()
	if err != nil {
		return nil
	}
	return reply.Value
}

// AwaitFocusMove calls move, and returns once the focus is on another window or patience has run out.
func (d *Display) AwaitFocusMove(ctx context.Context, patience time.Duration, move func() error) error {
	defer d.closeAtEndOf(ctx)()
	before, err := d.focused(), move()
	for end := time.Now().Add(patience); err == nil && d.focused() == before && time.Now().Before(end); {
		err = wait.For(ctx, pingPoll)
	}
	return err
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
