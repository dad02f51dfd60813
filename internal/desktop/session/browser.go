package session

import (
	"context"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"strings"

	"github.com/screenrelay/screenrelay/internal/desktop/chromium"
	"github.com/screenrelay/screenrelay/internal/desktop/packages"
)

const (
	browserScript = "browser" // the skeleton's launchers name it
	browserLog    = "browser.log"
	browserEnded  = "browser.ended" // there once the browser that the keeper last started has ended
)

// DialBrowser connects to the browser's DevTools port, and returns the path of its WebSocket there.
// The keeper starts the browser if need be.
func (d Dir) DialBrowser(ctx context.Context) (net.Conn, string, error) {
	record, err := d.running()
	if err != nil {
		return nil, "", err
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
	return d.profile().Dial(ctx, func() (func() error, error) {
		err := os.RemoveAll(d.file(browserEnded))
		record.Family.Root.Signal(browserSignal)
		return ended, err
	})
}

// writeBrowserScript writes the one way in which the dock, links and the agent start the browser.
func (d Dir) writeBrowserScript() error {
	script := fmt.Sprintf("exec \"$(for name in %s; do command -v $name && break; done)\" %s --user-data-dir=\"$%s/browser-profile\" \"$@\"\n",
		strings.Join(packages.Browser, " "), strings.Join(chromium.Flags(), " "), dirVariable)
	return os.WriteFile(d.file(browserScript), []byte(script), 0o600)
}

func (k *keeper) startBrowser() {
	if k.browsing || k.dir.profile().Process().Alive() {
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
