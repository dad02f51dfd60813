package screens

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net"
	"sync"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/desktop/chromium"
	"github.com/screenrelay/screenrelay/app/internal/devtools"
	"github.com/screenrelay/screenrelay/client"
)

// ErrNoBrowser says that the relay knows of no browser on a screen.
var ErrNoBrowser = errors.New("this screen has no browser that the relay knows of; set its browser_profile and display, or use a screen without a source")

// settleRetry is the pause after the browser's hub could not be asked.
const settleRetry = time.Second

// browserFence makes a takeover settle only once nothing that the bot sent to the browser can still take effect.
// The browser's hub keeps those books, since it outlasts the bot's connections and the relay.
type browserFence struct {
	relay string // tells this relay's clients from an earlier one's

	mu    sync.Mutex
	until uint64 // the ends of the epochs before this are provided for
}

// openBrowser provides for what an earlier relay's clients left in the browser.
func (s *Screen) openBrowser() {
	if s.Desktop == nil && s.spec.BrowserProfile == "" {
		return
	}
	s.browser.relay = rand.Text()
	lease := s.Lease()
	if lease.Human && lease.Epoch > 0 {
		lease.Epoch-- // which has ended already
	}
	needless := s.settleAfter(lease.Epoch)
	s.workers.Go(func() {
		s.settleBrowser(0)
		needless()
	})
}

func (s *Screen) settleAfter(epoch uint64) (stop func()) {
	return s.AfterEpoch(epoch, func() { s.settleBrowser(epoch + 1) })
}

// settleBrowser returns once no command of another relay, or from before the epoch, can still take effect.
func (s *Screen) settleBrowser(epoch uint64) {
	for tries := 0; s.served.Err() == nil; tries++ {
		conn, err := s.dialHub()
		if err == nil {
			err = devtools.Settle(s.served, conn, s.caller(epoch))
		}
		if err == nil || errors.Is(err, chromium.ErrNoHub) || errors.Is(err, devtools.ErrVersion) {
			return
		}
		s.Log.Debug("cannot ask the browser what the bot left in it", "err", err)
		if tries > 0 { // the first failure is usually a browser that has just closed
			s.awaitDesktop()
		}
	}
}

// awaitDesktop pauses between attempts, and for as long as a sandbox is known not to answer.
func (s *Screen) awaitDesktop() {
	for {
		select {
		case <-s.served.Done():
			return
		case <-time.After(settleRetry):
		}
		if s.Desktop == nil || s.Desktop.MeantOff() {
			return
		}
		if status, _ := s.Desktop.Status(); status.State != client.DesktopRefused {
			return
		}
	}
}

func (s *Screen) caller(epoch uint64) devtools.Caller {
	return devtools.Caller{Screen: s.Name(), Relay: s.browser.relay, Epoch: epoch}
}

func (s *Screen) dialHub() (net.Conn, error) {
	if s.Desktop != nil {
		return s.Desktop.DialHub(s.served)
	}
	return chromium.Profile(s.spec.BrowserProfile).DialHub(s.served)
}

// DialDevTools connects the bot to the screen's one Chromium, which it starts if need be. The connection is cut soon
// after the epoch ends, but the caller must check the lease before each message. The context bounds the dialling alone.
func (s *Screen) DialDevTools(ctx context.Context, epoch uint64) (*devtools.Conn, error) {
	conn, err := s.openDevTools(ctx, epoch)
	if errors.Is(err, devtools.ErrHungUp) { // it was closing, and a new one can start now
		return s.openDevTools(ctx, epoch)
	}
	return conn, err
}

func (s *Screen) openDevTools(ctx context.Context, epoch uint64) (*devtools.Conn, error) {
	conn, err := s.dialBrowser(ctx)
	if err != nil {
		return nil, err
	}
	s.browser.mu.Lock()
	if epoch >= s.browser.until {
		s.browser.until = epoch + 1
		s.settleAfter(epoch)
	}
	s.browser.mu.Unlock()
	return devtools.Open(ctx, conn, s.caller(epoch))
}

func (s *Screen) dialBrowser(ctx context.Context) (net.Conn, error) {
	if s.Desktop != nil {
		return s.Desktop.DialDevTools(ctx)
	}
	env := s.spec.envFile()
	display := cmp.Or(s.spec.Display, env["DISPLAY"])
	if s.spec.BrowserProfile == "" || display == "" {
		return nil, ErrNoBrowser
	}
	var variables []string
	for name, value := range env {
		variables = append(variables, name+"="+value)
	}
	variables = append(variables, "DISPLAY="+display, "XAUTHORITY="+cmp.Or(s.spec.XAuthority, env["XAUTHORITY"]))
	return chromium.Profile(s.spec.BrowserProfile).DialOn(ctx, variables, s.spec.BrowserPort)
}
