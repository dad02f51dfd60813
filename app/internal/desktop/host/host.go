// Package host starts, stops and reaches a desktop wherever it runs: on this machine, or in a sandbox through a copy of this program.
package host

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/desktop/folder"
	"github.com/screenrelay/screenrelay/app/internal/desktop/memory"
	"github.com/screenrelay/screenrelay/app/internal/desktop/packages"
	"github.com/screenrelay/screenrelay/app/internal/desktop/session"
	"github.com/screenrelay/screenrelay/app/internal/devtools"
)

// Streams are a program's standard streams. In may be nil.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// A Host is a machine that can run a desktop: this one, or a sandbox.
type Host interface {
	// Prepare must come before Start and Install. Until then, Inspect may know only that nothing runs.
	Prepare(context.Context) error
	Inspect(context.Context) (Report, error)
	Start(context.Context, session.Spec) error
	Stop(context.Context) error
	// Erase stops the desktop and removes all that it has, apart from a saved profile and the files that the relay's
	// own user can simply remove from the screen's directory. It may be repeated.
	Erase(context.Context) error
	Install(context.Context, Streams) error
	// Exec fails with an *exec.ExitError or an ExitStatus if the program does.
	Exec(ctx context.Context, argv []string, streams Streams) error
	// Dial also returns what the port's client must know: X11's cookie, or the version of the browser's hub.
	Dial(ctx context.Context, port string) (net.Conn, []byte, error)
	// Files works on the desktop's folder of files, whether or not the desktop runs.
	Files(ctx context.Context, request folder.Request, content io.Reader) (folder.Answer, error)
}

// A Nearby host is on this machine, which can tell at any time what its desktop takes.
type Nearby interface {
	Memory() (bytes int64)
}

// ExitStatus is how a program on a desktop failed, as a shell would give it.
type ExitStatus int

func (s ExitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// ExitStatusOf returns the status of a program that has ended.
func ExitStatusOf(state *os.ProcessState) ExitStatus {
	if status := state.Sys().(syscall.WaitStatus); status.Signaled() {
		return ExitStatus(128 + status.Signal())
	}
	return ExitStatus(state.ExitCode())
}

// What can be dialled on a desktop.
const (
	PortRFB      = "rfb"
	PortX11      = "x11"
	PortDevTools = "devtools"
	PortHub      = "hub" // PortDevTools, without starting the browser
	// PortNextHub is PortHub that waits a while for a browser. It waits where the desktop is, since each question to a sandbox costs a command.
	PortNextHub = "next-hub"
)

// nextHubPatience ends the wait of a resident helper, which does not notice that its caller has gone.
const nextHubPatience = time.Minute

// Report is what a host tells of itself and its desktop.
type Report struct {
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

func (local) Prepare(context.Context) error { return nil }

func (l local) Inspect(ctx context.Context) (Report, error) {
	return l.look(ctx).onThisMachine(packages.Check()), nil
}

// look reports on the desktop alone.
func (l local) look(ctx context.Context) Report {
	record, _ := l.session().Record()
	r := Report{Running: record.Running(), Display: record.Display, Hub: l.session().Profile().HasHub(ctx)}
	r.Starting, r.Crash = !record.Ready && record.Crash == "" && record.Family.Root.Alive(), record.Crash
	return r
}

func (r Report) onThisMachine(needs packages.Needs) Report {
	r.Needs, r.Free, r.Unattended = needs, memory.Free(), needs.Line != "" && packages.Unattended()
	return r
}

func (l local) Start(ctx context.Context, spec session.Spec) error {
	return l.session().Start(ctx, spec)
}

func (l local) Stop(ctx context.Context) error { return l.session().Stop(ctx) }

func (l local) Erase(ctx context.Context) error { return l.Stop(ctx) }

func (local) Install(_ context.Context, streams Streams) error {
	return install(packages.Check(), streams)
}

func install(needs packages.Needs, streams Streams) error {
	cmd := exec.Command("/bin/sh", "-c", needs.Line)
	// With nobody at a terminal, an interrupt is meant for the relay alone.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: streams.In == nil}
	return streams.run(cmd)
}

func (l local) Exec(ctx context.Context, argv []string, streams Streams) error {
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

func (l local) Dial(ctx context.Context, port string) (net.Conn, []byte, error) {
	switch port {
	case PortRFB:
		conn, err := l.session().DialRFB(ctx)
		return conn, nil, err
	case PortX11:
		display, err := l.session().DialDisplay(ctx)
		conn, _ := display.Conn.(net.Conn) // nil after an error
		return conn, display.Cookie, err
	case PortDevTools:
		conn, err := l.session().DialBrowser(ctx)
		if err != nil {
			return nil, nil, AsRefusal(err, CodeBrowserFailed)
		}
		return conn, []byte(devtools.Version), nil
	case PortHub:
		conn, err := l.session().Profile().DialHub(ctx)
		return conn, nil, err
	case PortNextHub:
		began := time.Now()
		conn, err := l.session().Profile().AwaitHub(ctx, func() bool { return time.Since(began) < nextHubPatience })
		return conn, nil, err
	}
	return nil, nil, fmt.Errorf("a desktop has no port %q", port)
}
