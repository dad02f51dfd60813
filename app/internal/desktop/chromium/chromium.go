// Package chromium runs a screen's one browser and reaches its DevTools endpoint.
package chromium

import (
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

const (
	startPatience = 45 * time.Second
	quitPatience  = 8 * time.Second

	profileFlag = "--user-data-dir="
	pipeFlag    = "--remote-debugging-pipe"
	portFlag    = "--remote-debugging-port"

	// Files in a profile.
	lockFile   = "SingletonLock"
	portFile   = "DevToolsActivePort"
	socketFile = "devtools.sock"

	// programVariable tells a keeper which browser to run, in place of the one on the PATH.
	programVariable = "SCREENRELAY_BROWSER"
)

// Profile is the path of a user data directory. Chromium runs at most once on each: started again, it opens a
// window in the first process.
type Profile string

// command returns the browser for this profile.
func (p Profile) command(program string, args ...string) *exec.Cmd {
	return exec.Command(program, p.arguments(args)...)
}

func (p Profile) file(name string) string { return filepath.Join(string(p), name) }

// Quit closes the browser, if it runs, as its menu would. SIGTERM would lose the newest cookies.
func (p Profile) Quit() { p.Process().Ask(syscall.SIGINT, quitPatience) }
