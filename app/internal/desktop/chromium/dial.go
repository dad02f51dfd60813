package chromium

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/screenrelay/screenrelay/app/internal/desktop/proc"
	"github.com/screenrelay/screenrelay/app/internal/devtools"
	"github.com/screenrelay/screenrelay/internal/unixsock"
	"github.com/screenrelay/screenrelay/internal/wait"
)

// closePatience is how long a browser that has lost its hub may take to close, after which a new one can start.
const closePatience = 5 * time.Second

// hubPollEvery can be slow, since a hub keeps its news for one who comes late.
const hubPollEvery = 500 * time.Millisecond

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

// AwaitHub is DialHub that waits for someone else to start the browser, for as long as that is possible.
func (p Profile) AwaitHub(ctx context.Context, possible func() bool) (net.Conn, error) {
	for {
		if conn, err := p.DialHub(ctx); !errors.Is(err, devtools.ErrNoHub) || !possible() {
			return conn, err
		}
		if err := wait.For(ctx, wait.UntilTick(hubPollEvery)); err != nil {
			return nil, err
		}
	}
}

// HasHub reports whether a keeper may be serving the browser.
func (p Profile) HasHub(ctx context.Context) bool {
	conn, err := p.DialHub(ctx)
	if err == nil {
		conn.Close()
	}
	return !errors.Is(err, devtools.ErrNoHub)
}

// A Starter starts a keeper. Its result reports why that has ended once it has.
type Starter func() (ended func() error, err error)

// Dial connects to the browser's hub. Unless the browser runs it calls launch.
func (p Profile) Dial(ctx context.Context, launch Starter) (net.Conn, error) {
	return p.dial(ctx, launch, func(proc.ID) error { return nil })
}

// dial calls found for as long as a browser runs without a hub.
func (p Profile) dial(ctx context.Context, launch Starter, found func(browser proc.ID) error) (conn net.Conn, err error) {
	var ended func() error
	retried := false
	for began := time.Now(); ; {
		if conn, err = p.DialHub(ctx); !errors.Is(err, devtools.ErrNoHub) {
			return conn, err
		}
		switch browser := p.Process(); {
		case browser.Alive():
			if err = found(browser); err == nil && time.Since(began) > patienceFor(browser) && browser.Alive() {
				err = fmt.Errorf("a browser that cannot be reached over DevTools has the profile open (process %d); close it and connect again", browser.PID)
			}
		case time.Since(began) > startPatience:
			err = fmt.Errorf("the browser did not start within %v", startPatience)
		case ended != nil:
			// A first launch may have met the end of the last browser, whose keeper outlasts it by a moment.
			if err = ended(); err != nil && !retried {
				ended, err, retried = nil, nil, true
			}
		default:
			ended, err = launch()
		}
		if err == nil {
			err = wait.For(ctx, 2*proc.PollEvery)
		}
		if err != nil {
			return nil, err
		}
	}
}

// patienceFor returns how long it is worth waiting for a browser that has no hub.
func patienceFor(browser proc.ID) time.Duration {
	command := browser.CommandLine()
	switch hasPort := strings.Contains(command, portFlag); {
	case (hasPort || isKept(browser)) && browser.Age() < startPatience:
		return startPatience
	case hasPort || strings.Contains(command, pipeFlag) || strings.TrimSpace(command) == "":
		return closePatience
	}
	return 0
}

// Options say how to start a browser on a display that someone else runs.
type Options struct {
	Env      []string // added to this process's
	Program  string   // if empty, the one on the PATH
	WithPort bool
}

// DialOn is Dial for a display that someone else runs. A browser that it starts there lasts as long as the display.
// One that another program started is reached through its port.
func (p Profile) DialOn(ctx context.Context, o Options) (net.Conn, error) {
	if err := os.MkdirAll(string(p), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(p.file("screenrelay.lock")) // or two callers would open two windows
	if _, err := lock.TryLockContext(ctx, proc.PollEvery); err != nil {
		return nil, err
	}
	defer lock.Close()
	launch := func() (func() error, error) {
		program, err := findProgram(o.Program)
		if err != nil {
			return nil, err
		}
		mode := Launch
		if o.WithPort {
			mode = launchWithPort
		}
		return p.startKeeper(append(slices.Clip(o.Env), programVariable+"="+program), mode)
	}
	var joined proc.ID
	return p.dial(ctx, launch, func(browser proc.ID) (err error) {
		if browser != joined && !isKept(browser) && p.endpoint(ctx, browser) != "" {
			joined = browser
			_, err = p.startKeeper(o.Env, join)
		}
		return err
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
