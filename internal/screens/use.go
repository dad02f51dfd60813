package screens

import (
	"cmp"
	"context"
	"errors"
	"net"

	"github.com/screenrelay/screenrelay/internal/desktop"
	"github.com/screenrelay/screenrelay/internal/desktop/chromium"
	"github.com/screenrelay/screenrelay/relay"
)

// ErrNoBrowser says that the relay knows of no browser on a screen.
var ErrNoBrowser = errors.New("this screen has no browser that the relay knows of; set its browser_profile and display, or use a screen without a source")

// Use begins each of the agent's calls. It notes the activity, and starts the
// screen's desktop if that is off and may be started; otherwise it says why not.
func (s *Screen) Use(ctx context.Context) error {
	if s.Desktop == nil {
		return nil
	}
	s.Desktop.Touch()
	if status, _ := s.Desktop.Status(); status.State == desktop.Running && s.State().Freshness != relay.Offline {
		return nil
	}
	if s.Lease().Human {
		return ErrHumanHasControl
	}
	return s.startWith(ctx, s.Desktop.StartForUse)
}

// Touch notes activity within a long call, which puts off an idle stop. It is cheap.
func (s *Screen) Touch() {
	if s.Desktop != nil {
		s.Desktop.Touch()
	}
}

// DialDevTools connects to the DevTools port of the screen's one Chromium,
// which it starts if need be, and returns the path of the browser's WebSocket
// there. The context bounds the dialling alone. It is not fenced.
func (s *Screen) DialDevTools(ctx context.Context) (conn net.Conn, path string, err error) {
	if s.Desktop != nil {
		return s.Desktop.DialDevTools(ctx)
	}
	env := s.spec.envFile()
	display := cmp.Or(s.spec.Display, env["DISPLAY"])
	if s.spec.BrowserProfile == "" || display == "" {
		return nil, "", ErrNoBrowser
	}
	var variables []string
	for name, value := range env {
		variables = append(variables, name+"="+value)
	}
	variables = append(variables, "DISPLAY="+display, "XAUTHORITY="+cmp.Or(s.spec.XAuthority, env["XAUTHORITY"]))
	return chromium.Profile(s.spec.BrowserProfile).DialOn(ctx, variables)
}
