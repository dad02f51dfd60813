package relay

import (
	"context"

	"github.com/screenrelay/screenrelay/relay/activity"
	"github.com/screenrelay/screenrelay/relay/internal/analytics"
	"github.com/screenrelay/screenrelay/relay/internal/feed"
	"github.com/screenrelay/screenrelay/relay/internal/visibility"
)

// Analytics tells what is happening on a screen. It never looks at what a takeover shows.
type Analytics interface {
	// Marks returns the present verdicts. There are none during a takeover.
	Marks() activity.Marks
	Summary() activity.Summary
	// Timeline returns the last minutes, oldest first.
	Timeline() []activity.Step
	Heatmap() activity.Heatmap
	// NoteAction must be called just before the bot does something that should change the picture.
	NoteAction()
	// Remember returns an id by which Wait and ChangesSince compare the screen with a snapshot. The last 16 are kept.
	Remember(Snapshot) (id string)
	// Wait returns once the screen has settled or changed, or the time is up. A takeover ends it with an error.
	Wait(context.Context, activity.Wait) (activity.Outcome, error)
	ChangesSince(ctx context.Context, id string) (activity.Changes, error)
}

// Analytics returns the screen's.
func (s *Screen) Analytics() Analytics { return screenAnalytics{s.analyser, s.publisher} }

type screenAnalytics struct {
	*analytics.Analyser
	publisher *feed.Publisher
}

func (a screenAnalytics) Remember(s Snapshot) string { return a.Analyser.Remember(s.frame) }

func (a screenAnalytics) Marks() activity.Marks {
	if _, span := a.publisher.Newest(); span.For(visibility.Machine) == visibility.Hidden {
		return activity.Marks{} // the analyser looks only twice a second
	}
	return a.Analyser.Marks()
}

// analysed is a screen as its analyser sees it.
type analysed struct{ *Screen }

func (s analysed) Newest() analytics.Sample {
	live := s.State().Freshness == Live // first, or the frame could be the placeholder
	f, span := s.control.newest()
	seen := analytics.Sample{Frame: f, Frames: s.source.frames.Load(), Epoch: span.Epoch()}
	switch sight := span.For(visibility.Machine); {
	case s.config.Edge, sight == visibility.Hidden, sight == visibility.Lingering && live: // an edge hears of a takeover too late
		seen.Paused = activity.Takeover
	case !live:
		seen.Paused = activity.Unreachable
	}
	return seen
}
