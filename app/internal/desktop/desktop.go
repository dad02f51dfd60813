// Package desktop manages a screen's own desktop, on this machine or in a sandbox, as docs/screens.md describes.
// The commands and the relay each make a Desktop; they agree through the screen's directory.
package desktop

import (
	"context"
	"net"
	"sync"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/desktop/chromium"
	"github.com/screenrelay/screenrelay/app/internal/desktop/session"
	"github.com/screenrelay/screenrelay/app/internal/devtools"
	"github.com/screenrelay/screenrelay/app/internal/statedir"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/relay"
)

// Desktop is one screen's desktop, whether it runs or not. It is safe for concurrent use.
type Desktop struct {
	name     string
	dir      string
	instance string
	settings config.Desktop
	adopted  bool

	looking sync.Mutex // held through Refresh, so that an older answer never replaces a newer

	mu      sync.Mutex
	seen    client.Desktop      // at the last Refresh
	used    int64               // the memory that a sandbox then reported
	busy    client.DesktopState // what this process is doing to it, if anything
	failure *Refusal
	touched time.Time
	changed chan struct{}
}

// New returns the desktop of a screen without a source. It starts nothing.
func New(dir statedir.Dir, screen config.Screen) (*Desktop, error) {
	if screen.Source != "" {
		return nil, ErrUnmanaged
	}
	instance, err := dir.Instance()
	return &Desktop{
		name: screen.Name, dir: dir.Screen(screen.Name), instance: instance, settings: screen.Desktop,
		seen: client.Desktop{State: client.DesktopUnknown, Backend: screen.Backend}, changed: make(chan struct{}),
	}, err
}

// Adopt returns the desktop of a screen that the settings do not list, but that a command has started. One that was
// started in a sandbox stays there, although the settings name none.
func Adopt(dir statedir.Dir, screen config.Screen) (*Desktop, error) {
	d, err := New(dir, screen)
	if err != nil {
		return nil, err
	}
	d.adopted = true
	return d, nil
}

// Sandboxed reports whether the desktop is anywhere but on this machine.
func (d *Desktop) Sandboxed() bool {
	p, err := d.place()
	return err == nil && p.sandboxed()
}

// DialRFB connects to Xvnc.
func (d *Desktop) DialRFB(ctx context.Context) (net.Conn, error) {
	conn, _, err := d.dial(ctx, portRFB)
	return conn, err
}

// DialDisplay connects to the X server.
func (d *Desktop) DialDisplay(ctx context.Context) (relay.Display, error) {
	conn, greeting, err := d.dial(ctx, portX11)
	return relay.Display{Conn: conn, Cookie: greeting}, err
}

// DialDevTools connects to the hub of the browser, which it starts if need be.
func (d *Desktop) DialDevTools(ctx context.Context) (net.Conn, error) {
	conn, version, err := d.dial(ctx, portDevTools)
	if err == nil && string(version) != devtools.Version { // a sandbox has the program that started its desktop
		conn.Close()
		return nil, asRefusal(session.ErrOutdated, codeBrowserFailed)
	}
	return conn, err
}

// DialHub connects to the hub of a browser that runs. It fails with chromium.ErrNoHub if there is surely none.
func (d *Desktop) DialHub(ctx context.Context) (net.Conn, error) {
	last := d.note()
	if !last.Started {
		return nil, chromium.ErrNoHub
	}
	ctx, cancel := context.WithTimeout(ctx, lookPatience)
	defer cancel()
	conn, _, err := d.hostAt(last.Place).dial(ctx, portHub)
	if err != nil && last.Place.sandboxed() { // where a missing hub and a lost link fail alike
		if r, lost := d.inspect(ctx, last.Place); lost == nil && !r.Hub {
			return nil, chromium.ErrNoHub
		}
	}
	return conn, err
}

func (d *Desktop) dial(ctx context.Context, port string) (net.Conn, []byte, error) {
	p, err := d.place()
	if err != nil {
		return nil, nil, err
	}
	return d.hostAt(p).dial(ctx, port)
}

// Memory returns the bytes that the desktop takes. A sandbox's figure is that of the last Refresh.
func (d *Desktop) Memory() int64 {
	if status, _ := d.Status(); status.State != client.DesktopRunning {
		return 0
	}
	if !d.Sandboxed() {
		return local(d.dir).session().Memory()
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.used
}
