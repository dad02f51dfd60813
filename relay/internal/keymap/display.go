package keymap

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/screenrelay/screenrelay/internal/wait"
)

func init() {
	// xgb prints to stderr about errors that it also returns, and about an authority file that we do not use.
	xgb.Logger.SetOutput(io.Discard)
}

// Display is a connection to a screen's X server, for one goroutine at a time.
// A call whose context ends closes the connection, since X has no other way to abandon a request.
type Display struct {
	stream io.Closer
	x      *xgb.Conn
	setup  *xproto.SetupInfo
	root   xproto.Window
	atoms  struct{ clipboard, bindings, protocols, ping, editres, answer, dragged, targets, utf8, incremental xproto.Atom }

	keymap   *Keymap                      // the last one read
	remapped atomic.Bool                  // since then
	lastUsed map[xproto.Keycode]time.Time // of the spare keycodes
	caughtUp time.Time                    // the focused application has read every key sent before this
	pings    uint32
	pong     atomic.Uint32                // the last ping answered
	copied   atomic.Pointer[func(uint32)] // see WatchCopies
	gone     chan struct{}                // closed once the connection has ended

	window    xproto.Window                         // ours, for selections; 0 until one is needed
	lent      atomic.Pointer[func() (string, bool)] // see Lend
	converted chan struct{}                         // one slot: the clipboard's owner has answered
}

// Open speaks X11 over stream, which it takes over. The cookie is an MIT-MAGIC-COOKIE-1, or empty.
func Open(ctx context.Context, stream io.ReadWriteCloser, cookie []byte) (*Display, error) {
	d := &Display{stream: stream, lastUsed: map[xproto.Keycode]time.Time{}, gone: make(chan struct{}), converted: make(chan struct{}, 1)}
	greeted := context.AfterFunc(ctx, func() { _ = stream.Close() })
	var err error
	d.x, err = xgb.NewConnNet(&cookieConn{stream: newCheckedStream(stream), greeting: greeting(cookie)})
	if greeted(); err != nil {
		_ = stream.Close()
		return nil, fmt.Errorf("opening the X display: %w", err)
	}
	defer d.closeAtEndOf(ctx)()
	go d.readEvents()
	if err := d.prepare(); err != nil {
		d.Close()
		return nil, fmt.Errorf("opening the X display: %w", err)
	}
	return d, nil
}

// Close ends the connection. Bindings stay until some Display clears them.
func (d *Display) Close() {
	d.hangUp()
	<-d.gone
}

// hangUp drops the events that are waiting: after a flood, xgb waits for room for them while readEvents waits for xgb.
func (d *Display) hangUp() {
	_ = d.stream.Close()
	for {
		if event, err := d.x.WaitForEvent(); event == nil && err == nil {
			return
		}
	}
}

func (d *Display) Lost() bool {
	select {
	case <-d.gone:
		return true
	default:
		return false
	}
}

func (d *Display) closeAtEndOf(ctx context.Context) (stop func() bool) {
	return context.AfterFunc(ctx, d.hangUp)
}

func (d *Display) prepare() error {
	d.setup = xproto.Setup(d.x)
	d.root = d.setup.DefaultScreen(d.x).Root
	for name, atom := range map[string]*xproto.Atom{
		"CLIPBOARD": &d.atoms.clipboard, "_SCREENRELAY_BINDINGS": &d.atoms.bindings,
		"WM_PROTOCOLS": &d.atoms.protocols, "_NET_WM_PING": &d.atoms.ping,
		"Editres": &d.atoms.editres, "_SCREENRELAY_ANSWER": &d.atoms.answer, "XdndSelection": &d.atoms.dragged,
		"TARGETS": &d.atoms.targets, "UTF8_STRING": &d.atoms.utf8, "INCR": &d.atoms.incremental,
	} {
		reply, err := xproto.InternAtom(d.x, false, uint16(len(name)), name).Reply()
		if err != nil {
			return err
		}
		*atom = reply.Atom
	}
	// Answers to pings go to the root window under this mask.
	return xproto.ChangeWindowAttributesChecked(d.x, d.root, xproto.CwEventMask, []uint32{xproto.EventMaskSubstructureNotify}).Check()
}

func (d *Display) readEvents() {
	defer close(d.gone)
	for {
		event, err := d.x.WaitForEvent()
		if event == nil && err == nil {
			return
		}
		d.noteCopy(event)
		switch event := event.(type) {
		case xproto.MappingNotifyEvent:
			d.remapped.Store(true)
		case xproto.ClientMessageEvent:
			if event.Data.Data32[3] == pingTag {
				d.pong.Store(event.Data.Data32[1])
			}
		case xproto.SelectionRequestEvent:
			d.answerPaste(event)
		case xproto.SelectionNotifyEvent:
			wait.Nudge(d.converted)
		}
	}
}

// sync returns once the server has carried out every request so far.
func (d *Display) sync() error {
	_, err := xproto.GetInputFocus(d.x).Reply()
	return err
}

var errNoExtension = errors.New("the X server lacks")

// useExtension does what the extension's Init would, less its writes to xgb's global tables.
func (d *Display) useExtension(name string) error {
	if _, ready := d.x.Extensions[name]; ready {
		return nil
	}
	extension, err := xproto.QueryExtension(d.x, uint16(len(name)), name).Reply()
	if err != nil {
		return err
	}
	if !extension.Present {
		return fmt.Errorf("%w %s", errNoExtension, name)
	}
	d.x.ExtLock.Lock()
	defer d.x.ExtLock.Unlock()
	d.x.Extensions[name] = extension.MajorOpcode
	return nil
}
