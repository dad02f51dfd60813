// Package chromium runs a screen's one browser and reaches its DevTools endpoint.
package chromium

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/screenrelay/screenrelay/internal/desktop/packages"
	"github.com/screenrelay/screenrelay/internal/desktop/proc"
)

const (
	startPatience = 45 * time.Second
	quitPatience  = 8 * time.Second
)

var errMissing = errors.New("no Chromium is installed; run `screenrelay screen install`")

// Profile is the path of a user data directory. Chromium runs at most once on each: started again, it opens a
// window in the first process.
type Profile string

// Flags returns the flags for a browser on this profile, apart from the profile's own path.
func Flags() []string {
	flags := []string{
		"--remote-debugging-port=0", "--ozone-platform=x11", "--start-maximized",
		"--no-first-run", "--no-default-browser-check", "--hide-crash-restore-bubble",
		"--restore-last-session", // which also keeps session cookies, and so logins
		"--password-store=basic", // a keyring would prompt
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-breakpad",
		"--disable-gpu", "--disable-dev-shm-usage",
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox", "--test-type") // the second hides the bar that warns of the first
	}
	return flags
}

func (p Profile) file(name string) string { return filepath.Join(string(p), name) }

// Prepare gives a new profile its settings. The password manager is off, because its offer to save a person's
// password outlasts the hand-back and has a button that shows it.
func (p Profile) Prepare() error {
	preferences := p.file("Default/Preferences")
	if _, err := os.Stat(preferences); err == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(preferences), 0o700); err != nil {
		return err
	}
	return os.WriteFile(preferences, []byte(`{"credentials_enable_service": false}`), 0o600)
}

// Process returns the browser that has the profile open, which is not Alive if there is none.
func (p Profile) Process() proc.ID {
	lock, _ := os.Readlink(p.file("SingletonLock")) // HOST-PID
	pid, _ := strconv.Atoi(lock[strings.LastIndexByte(lock, '-')+1:])
	// After a crash the pid may be another program's.
	if command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)); !strings.Contains(string(command), "--user-data-dir") {
		return proc.ID{}
	}
	return proc.Find(pid)
}

// Quit closes the browser, if it runs, as its menu would. SIGTERM would lose the newest cookies.
func (p Profile) Quit() { p.Process().Ask(syscall.SIGINT, quitPatience) }

// Unlock removes what a browser that is known to be gone left behind. Chromium refuses a profile that was locked
// under another host name, as it is after a container is made anew.
func (p Profile) Unlock() {
	for _, name := range []string{"SingletonLock", "SingletonSocket", "SingletonCookie", "DevToolsActivePort"} {
		os.Remove(p.file(name))
	}
}

// Dial connects to the browser's DevTools port, and returns the path of its WebSocket there. Unless the browser
// runs it calls launch, whose result reports why the browser has ended once it has.
func (p Profile) Dial(ctx context.Context, launch func() (ended func() error, err error)) (conn net.Conn, path string, err error) {
	ended := func() error { return nil }
	if !p.Process().Alive() {
		if packages.Browser.Path() == "" {
			return nil, "", errMissing
		}
		if ended, err = launch(); err != nil {
			return nil, "", err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	for {
		if conn, path, err = p.connect(ctx); err == nil {
			return conn, path, nil
		}
		if err := ended(); err != nil && !p.Process().Alive() {
			return nil, "", err
		}
		select {
		case <-ctx.Done():
			return nil, "", fmt.Errorf("the browser opened no DevTools port; close it if it was started without --remote-debugging-port=0: %w", err)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func (p Profile) connect(ctx context.Context) (net.Conn, string, error) {
	text, err := os.ReadFile(p.file("DevToolsActivePort"))
	if err != nil {
		return nil, "", err
	}
	lines := strings.Fields(string(text))
	if len(lines) != 2 || !p.Process().Alive() {
		return nil, "", errors.New("DevToolsActivePort is not a running browser's")
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort("127.0.0.1", lines[0]))
	return conn, lines[1], err
}
