package screens

import (
	"context"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/relay"
)

// Use begins each of the agent's calls. It notes the activity, and starts the
// screen's desktop if that is off and may be started; otherwise it says why not.
func (s *Screen) Use(ctx context.Context) error {
	if s.Desktop == nil {
		return nil
	}
	s.Desktop.Touch()
	if status, _ := s.Desktop.Status(); status.State == client.DesktopRunning && s.State().Freshness != relay.Offline {
		return nil
	}
	if s.Lease().Human {
		return relay.ErrHumanHasControl
	}
	return s.startWith(ctx, s.Desktop.StartForUse)
}

// Touch notes activity within a long call, which puts off an idle stop. It is cheap.
func (s *Screen) Touch() {
	if s.Desktop != nil {
		s.Desktop.Touch()
	}
}
