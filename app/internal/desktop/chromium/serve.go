package chromium

import (
	"net"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/devtools"
	"github.com/screenrelay/screenrelay/internal/unixsock"
)

// serve returns when the connection has ended. The hub listens only once the browser has answered: one that merely
// hands its window to another never does, and must not take that one's socket.
func (p Profile) serve(browser devtools.Transport, launched time.Time) error {
	if files := screenFolder(); files != "" {
		watched := watchDownloads(browser, files)
		defer watched.copying.Wait()
		browser = watched
	}
	return devtools.NewHub(browser, launched).Run(func() (net.Listener, error) { return unixsock.Listen(p.file(socketFile)) })
}
