package relay

import (
	"github.com/screenrelay/screenrelay/relay/activity"
	"github.com/screenrelay/screenrelay/relay/internal/analytics"
	"github.com/screenrelay/screenrelay/relay/internal/visibility"
)

// Analytics is how package metrics and the HTTP API learn what happens on the screen.
// Its type is internal, and its methods may change.
func (s *Screen) Analytics() *analytics.Analyser { return s.analyser }

// analysed is a screen as its analyser sees it.
type analysed struct{ *Screen }

func (s analysed) Newest() analytics.Glimpse {
	live := s.State().Freshness == Live // first, or the frame could be the placeholder
	f, span := s.newest()
	seen := analytics.Glimpse{Frame: f, Frames: s.frames.Load(), Epoch: span.Epoch()}
	switch sight := span.For(visibility.Machine); {
	case s.config.Edge, sight == visibility.Hidden, sight == visibility.Lingering && live: // an edge hears of a takeover too late
		seen.Paused = activity.Takeover
	case !live:
		seen.Paused = activity.Unreachable
	}
	return seen
}
