package relay

import (
	"context"

	"github.com/screenrelay/screenrelay/relay/internal/analytics"
	"github.com/screenrelay/screenrelay/relay/internal/frame"
)

// Analytics is how package metrics and the HTTP API learn what happens on the screen.
// Its type is internal, and its methods may change.
func (s *Screen) Analytics() *analytics.Analyser { return s.analyser }

// analysed is a screen as its analyser sees it.
type analysed struct{ *Screen }

func (s analysed) Newest() (f *frame.Frame, frames uint64, live bool) {
	live = s.State().Freshness == Live // first, or the frame could be the placeholder
	return s.stage.Frame(), s.frames.Load(), live
}

func (s analysed) Confirm(ctx context.Context) error { return s.confirm(ctx) }

func (s analysed) Turn() (epoch uint64, human bool) {
	lease := s.Lease()
	return lease.Epoch, lease.Human || s.config.Edge // which hears of a takeover too late
}
