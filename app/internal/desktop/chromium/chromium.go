// Package chromium runs a screen's one browser and reaches its DevTools endpoint.
package chromium

import (
	"os"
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
	flags := []string{
		profileFlag + string(p), "--ozone-platform=x11", "--start-maximized",
		"--no-first-run", "--no-default-browser-check", "--hide-crash-restore-bubble",
		"--noerrdialogs",         // as for each database that a newer Chromium has written, which it then does without
		"--restore-last-session", // which also keeps session cookies, and so logins
		"--password-store=basic", // a keyring would prompt
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-breakpad",
		"--disable-gpu", "--disable-dev-shm-usage",
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox", "--test-type") // the second hides the bar that warns of the first
	}
	return exec.Command(program, append(flags, args...)...)
}

func (p Profile) file(name string) string { return filepath.Join(string(p), name) }

// Quit closes the browser, if it runs, as its menu would. SIGTERM would lose the newest cookies.
func (p Profile) Quit() { p.Process().Ask(syscall.SIGINT, quitPatience) }
