// Package chromium runs a screen's one browser and reaches its DevTools endpoint.
package chromium

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/prometheus/procfs"

	"github.com/screenrelay/screenrelay/app/internal/desktop/packages"
	"github.com/screenrelay/screenrelay/app/internal/desktop/proc"
)

const (
	startPatience = 45 * time.Second
	quitPatience  = 8 * time.Second

	pipeFlag = "--remote-debugging-pipe"
	portFlag = "--remote-debugging-port"

	// Files in a profile.
	portFile   = "DevToolsActivePort"
	socketFile = "devtools.sock"
)

var errMissing = errors.New("no Chromium is installed; run `screenrelay screen install`")

// Profile is the path of a user data directory. Chromium runs at most once on each: started again, it opens a
// window in the first process.
type Profile string

// command returns the browser for this profile.
func (p Profile) command(args ...string) *exec.Cmd {
	flags := []string{
		"--user-data-dir=" + string(p), "--ozone-platform=x11", "--start-maximized",
		"--no-first-run", "--no-default-browser-check", "--hide-crash-restore-bubble",
		"--restore-last-session", // which also keeps session cookies, and so logins
		"--password-store=basic", // a keyring would prompt
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-breakpad",
		"--disable-gpu", "--disable-dev-shm-usage",
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox", "--test-type") // the second hides the bar that warns of the first
	}
	return exec.Command(packages.Browser.Path(), append(flags, args...)...)
}

func (p Profile) file(name string) string { return filepath.Join(string(p), name) }

// Process returns the browser that has the profile open, which is not Alive if there is none.
func (p Profile) Process() proc.ID {
	lock, _ := os.Readlink(p.file("SingletonLock")) // HOST-PID
	pid, _ := strconv.Atoi(lock[strings.LastIndexByte(lock, '-')+1:])
	// After a crash the pid may be another program's.
	if !hasFlag(pid, "--user-data-dir") {
		return proc.ID{}
	}
	return proc.Find(pid)
}

func hasFlag(pid int, flag string) bool {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return false
	}
	command, _ := process.CmdLine()
	return strings.Contains(strings.Join(command, " "), flag) // Chromium rewrites its arguments as one
}

// Quit closes the browser, if it runs, as its menu would. SIGTERM would lose the newest cookies.
func (p Profile) Quit() { p.Process().Ask(syscall.SIGINT, quitPatience) }

// Unlock removes what a browser that is known to be gone left behind. Chromium refuses a profile that was locked
// under another host name, as it is after a container is made anew.
func (p Profile) Unlock() {
	for _, name := range []string{"SingletonLock", "SingletonSocket", "SingletonCookie", portFile, socketFile} {
		os.Remove(p.file(name))
	}
}
