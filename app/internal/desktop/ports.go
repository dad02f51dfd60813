package desktop

import (
	"context"
	"io"
	"net"

	"github.com/screenrelay/screenrelay/app/internal/desktop/folder"
	"github.com/screenrelay/screenrelay/app/internal/desktop/host"
	"github.com/screenrelay/screenrelay/app/internal/desktop/session"
	"github.com/screenrelay/screenrelay/app/internal/devtools"
	"github.com/screenrelay/screenrelay/relay"
)

// Ports connect to what runs on a desktop.
type Ports struct{ site *site }

// DialRFB connects to Xvnc.
func (p Ports) DialRFB(ctx context.Context) (net.Conn, error) {
	conn, _, err := p.dial(ctx, host.PortRFB)
	return conn, err
}

// DialDisplay connects to the X server.
func (p Ports) DialDisplay(ctx context.Context) (relay.Display, error) {
	conn, greeting, err := p.dial(ctx, host.PortX11)
	return relay.Display{Conn: conn, Cookie: greeting}, err
}

// DialDevTools connects to the hub of the browser, which it starts if need be.
func (p Ports) DialDevTools(ctx context.Context) (net.Conn, error) {
	conn, version, err := p.dial(ctx, host.PortDevTools)
	if err == nil && string(version) != devtools.Version { // a sandbox has the program that started its desktop
		conn.Close()
		return nil, host.AsRefusal(session.ErrOutdated, host.CodeBrowserFailed)
	}
	return conn, err
}

// DialHub connects to the hub of a browser that runs. It fails with devtools.ErrNoHub if there is surely none.
func (p Ports) DialHub(ctx context.Context) (net.Conn, error) {
	last := p.site.note()
	if !last.Started {
		return nil, devtools.ErrNoHub
	}
	ctx, cancel := context.WithTimeout(ctx, lookPatience)
	defer cancel()
	conn, _, err := p.site.hostAt(last.Place).Dial(ctx, host.PortHub)
	if err != nil && last.Place.Enclosed() { // where a missing hub and a lost link fail alike
		if r, lost := p.site.inspect(ctx, last.Place); lost == nil && !r.Hub {
			return nil, devtools.ErrNoHub
		}
	}
	return conn, err
}

// AwaitHub is DialHub that waits a while for someone to start the browser.
func (p Ports) AwaitHub(ctx context.Context) (net.Conn, error) {
	last := p.site.note()
	if !last.Started {
		return nil, devtools.ErrNoHub
	}
	conn, _, err := p.site.hostAt(last.Place).Dial(ctx, host.PortNextHub)
	return conn, err
}

func (p Ports) dial(ctx context.Context, port string) (net.Conn, []byte, error) {
	place, err := p.site.place()
	if err != nil {
		return nil, nil, err
	}
	return p.site.hostAt(place).Dial(ctx, port)
}

// Files works on the desktop's folder of files.
func (p Ports) Files(ctx context.Context, request folder.Request, content io.Reader) (folder.Answer, error) {
	place, err := p.site.place()
	if err != nil {
		return folder.Answer{}, err
	}
	return p.site.hostAt(place).Files(ctx, request, content)
}

// Place names where the desktop is, or would be started.
func (p Ports) Place() string {
	place, _ := p.site.place() // settings that name none give the folder none either
	return place.Name()
}
