package chromium

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"syscall"

	"github.com/gofrs/flock"

	"github.com/screenrelay/screenrelay/app/internal/desktop/packages"
	"github.com/screenrelay/screenrelay/app/internal/desktop/proc"
	"github.com/screenrelay/screenrelay/app/internal/devtools"
	"github.com/screenrelay/screenrelay/internal/unixsock"
	"github.com/screenrelay/screenrelay/internal/wait"
)

// DialHub connects to the hub that the browser's keeper serves.
func (p Profile) DialHub(ctx context.Context) (net.Conn, error) {
	conn, err := unixsock.Dial(ctx, p.file(socketFile))
	// Any other failure, such as having no descriptor left, says nothing of the browser.
	for _, absent := range []error{fs.ErrNotExist, fs.ErrPermission, syscall.ENOTDIR, syscall.ECONNREFUSED} {
		if errors.Is(err, absent) {
			return nil, devtools.ErrNoHub
		}
	}
	return conn, err
}

// HasHub reports whether a keeper may be serving the browser.
func (p Profile) HasHub(ctx context.Context) bool {
	conn, err := p.DialHub(ctx)
	if err == nil {
		conn.Close()
	}
	return !errors.Is(err, devtools.ErrNoHub)
}

// Dial connects to the browser's hub. Unless the browser runs it calls launch, whose result reports why the browser
// has ended once it has.
func (p Profile) Dial(ctx context.Context, launch func() (ended func() error, err error)) (conn net.Conn, err error) {
	ctx, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	var ended func() error
	for {
		if conn, err = p.DialHub(ctx); !errors.Is(err, devtools.ErrNoHub) {
			return conn, err
		}
		switch {
		case p.Process().Alive(): // it is starting, or closing
		case ended != nil:
			if err := ended(); err != nil {
				return nil, err
			}
		case packages.Browser.Path() == "":
			return nil, errMissing
		default:
			if ended, err = launch(); err != nil {
				return nil, err
			}
		}
		if wait.For(ctx, 2*proc.PollEvery) != nil {
			return nil, errors.New("the browser does not answer over DevTools; if another program started it, close it and connect again")
		}
	}
}

// DialOn is Dial for a display that someone else runs. If need be it starts the browser there, with env added to
// this process's, and with a DevTools port only if asked. That browser lasts as long as its display.
// One that another program started is reached through its port.
func (p Profile) DialOn(ctx context.Context, env []string, withPort bool) (net.Conn, error) {
	if err := os.MkdirAll(string(p), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(p.file("screenrelay.lock")) // or two callers would open two windows
	if _, err := lock.TryLockContext(ctx, proc.PollEvery); err != nil {
		return nil, err
	}
	defer lock.Close()
	if hasFlag(p.Process().PID, portFlag) && !p.HasHub(ctx) {
		if _, err := p.startKeeper(env, join); err != nil {
			return nil, err
		}
	}
	return p.Dial(ctx, func() (func() error, error) {
		if withPort {
			return p.startKeeper(env, launchWithPort)
		}
		return p.startKeeper(env, Launch)
	})
}

func (p Profile) startKeeper(env []string, mode string) (ended func() error, err error) {
	log, err := os.Create(p.file("screenrelay.log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd := exec.Command("/proc/self/exe", KeeperCommand, string(p), mode)
	cmd.Args[0] = "screenrelay"
	cmd.Env, cmd.Stderr, cmd.SysProcAttr = append(proc.Environment(), env...), log, &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	keeper := proc.Find(cmd.Process.Pid)
	go func() { _ = cmd.Wait() }() // its log says why it ended
	return func() error {
		if keeper.Alive() {
			return nil
		}
		return EndedError(log.Name())
	}, nil
}

// EndedError says that the browser did not start, with the last of its log.
func EndedError(log string) error {
	return fmt.Errorf("the browser ended as it started: %s", proc.LastWords(log))
}
