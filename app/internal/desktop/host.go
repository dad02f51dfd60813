package desktop

import (
	"context"
	"fmt"
	"net"
	"os/exec"
	"syscall"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/desktop/memory"
	"github.com/screenrelay/screenrelay/app/internal/desktop/packages"
	"github.com/screenrelay/screenrelay/app/internal/desktop/session"
	"github.com/screenrelay/screenrelay/app/internal/devtools"
)

// host is a machine that can run a desktop: this one, or a sandbox.
type host interface {
	// prepare must come before start and install. Until then, inspect may know only that nothing runs.
	prepare(context.Context) error
	inspect(context.Context) (report, error)
	start(context.Context, session.Spec) error
	stop(context.Context) error
	install(context.Context, Streams) error
	exec(ctx context.Context, argv []string, streams Streams) error
	// dial also returns what the port's client must know: X11's cookie, or the version of the browser's hub.
	dial(ctx context.Context, port string) (net.Conn, []byte, error)
}

// What can be dialled on a desktop.
const (
	portRFB      = "rfb"
	portX11      = "x11"
	portDevTools = "devtools"
	portHub      = "hub" // portDevTools, without starting the browser
)

// report is what a host tells of itself and its desktop.
type report struct {
	Running, Starting bool
	Hub               bool // its browser runs, and can be dialled
	Display           string
	Crash             string
	Needs             packages.Needs
	Unattended        bool  // installing needs no password
	Free, Used        int64 // bytes of memory; only a sandbox tells Used
}

// local is this machine, with the directory of the desktop's files.
type local string

func (l local) session() session.Dir { return session.Dir(l) }

func (local) prepare(context.Context) error { return nil }

func (l local) inspect(ctx context.Context) (report, error) {
	record, _ := l.session().Record()
	r := report{Running: record.Running(), Display: record.Display, Needs: packages.Check(), Free: memory.Free()}
	r.Starting, r.Crash = !record.Ready && record.Family.Root.Alive(), record.Crash
	r.Unattended = r.Needs.Line != "" && packages.Unattended()
	r.Hub = l.session().Profile().HasHub(ctx)
	return r, nil
}

func (l local) start(ctx context.Context, spec session.Spec) error {
	return l.session().Start(ctx, spec)
}

func (l local) stop(ctx context.Context) error { return l.session().Stop(ctx) }

func (local) install(_ context.Context, streams Streams) error {
	cmd := exec.Command("/bin/sh", "-c", packages.Check().Line)
	// With nobody at a terminal, an interrupt is meant for the relay alone.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: streams.In == nil}
	return streams.run(cmd)
}

func (l local) exec(ctx context.Context, argv []string, streams Streams) error {
	cmd, err := l.session().Command(ctx, argv)
	if err != nil {
		return err
	}
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, 5*time.Second
	return streams.run(cmd)
}

func (s Streams) run(cmd *exec.Cmd) error {
	cmd.Stdin, cmd.Stdout, cmd.Stderr = s.In, s.Out, s.Err
	return cmd.Run()
}

func (l local) dial(ctx context.Context, port string) (net.Conn, []byte, error) {
	switch port {
	case portRFB:
		conn, err := l.session().DialRFB(ctx)
		return conn, nil, err
	case portX11:
		display, err := l.session().DialDisplay(ctx)
		conn, _ := display.Conn.(net.Conn) // nil after an error
		return conn, display.Cookie, err
	case portDevTools:
		conn, err := l.session().DialBrowser(ctx)
		if err != nil {
			return nil, nil, asRefusal(err, codeBrowserFailed)
		}
		return conn, []byte(devtools.Version), nil
	case portHub:
		conn, err := l.session().Profile().DialHub(ctx)
		return conn, nil, err
	}
	return nil, nil, fmt.Errorf("a desktop has no port %q", port)
}
