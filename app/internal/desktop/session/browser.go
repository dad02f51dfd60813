package session

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"

	"github.com/kballard/go-shellquote"

	"github.com/screenrelay/screenrelay/app/internal/desktop/chromium"
	"github.com/screenrelay/screenrelay/app/internal/desktop/packages"
	"github.com/screenrelay/screenrelay/app/internal/devtools"
)

const (
	profileDir    = "browser-profile"
	browserScript = "browser" // the skeleton's launchers name it
	browserLog    = "browser.log"
	browserEnded  = "browser.ended" // there once the browser that the keeper last started has ended
)

// ErrOutdated refuses the browser of a desktop whose keeper would not guard it as this program does.
var ErrOutdated = errors.New("another version of screenrelay started this desktop; to use its browser, " +
	"stop the screen and start it again, which keeps the tabs and logins")

// Profile returns the desktop's browser.
func (d Dir) Profile() chromium.Profile { return chromium.Profile(d.file(profileDir)) }

// DialBrowser connects to the browser's hub. The keeper starts the browser if need be.
func (d Dir) DialBrowser(ctx context.Context) (net.Conn, error) {
	record, err := d.running()
	if err != nil {
		return nil, err
	}
	if record.DevTools != devtools.Version {
		return nil, ErrOutdated
	}
	ended := func() error {
		switch {
		case !record.Running():
			return errNotRunning
		case exists(d.file(browserEnded)):
			return chromium.EndedError(d.file(browserLog))
		}
		return nil
	}
	return d.Profile().Dial(ctx, func() (func() error, error) {
		if _, err := packages.FindBrowser(); err != nil {
			return nil, err
		}
		err := os.RemoveAll(d.file(browserEnded))
		record.Family.Root.Signal(browserSignal)
		return ended, err
	})
}

// writeBrowserScript writes the one way in which the dock, links and the agent start the browser. The keeper calls it.
func (d Dir) writeBrowserScript(flags []string) error {
	// The keeper's program is there for as long as the desktop, even if its file has been replaced or removed.
	script := fmt.Sprintf(`exec /proc/%d/exe %s "$%s/%s" %s %s "$@"`+"\n",
		os.Getpid(), chromium.KeeperCommand, dirVariable, profileDir, chromium.Launch, shellquote.Join(flags...))
	return os.WriteFile(d.file(browserScript), []byte(script), 0o600)
}

func (k *keeper) startBrowser() {
	if k.browsing || k.dir.Profile().Process().Alive() {
		return
	}
	ended := func(string) {
		k.browsing = false
		if err := os.WriteFile(k.dir.file(browserEnded), nil, 0o600); err != nil {
			log.Print(err)
		}
	}
	browser := exec.Command("sh", k.dir.file(browserScript))
	output, err := os.Create(k.dir.file(browserLog))
	if err == nil {
		defer output.Close()
		browser.Stderr, k.browsing = output, true
		err = k.spawn(browser, ended)
	}
	if err != nil {
		log.Print(err)
		ended("")
	}
}
