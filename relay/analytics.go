package relay

import (
	"context"
	"image"
	"time"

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
	// Act runs do, an action of the bot, and keeps the picture from before it.
	Act(ctx context.Context, action activity.Action, do func() error) error
	// NoteAction is called just before an action that cannot go through Act. It never waits for the screen.
	NoteAction()
	// AwaitResult returns once the screen shows the result of the bot's last action and is at rest, or after limit. If the bot
	// has not acted since its last picture, rest is enough. A takeover ends it with an error.
	AwaitResult(ctx context.Context, limit time.Duration) error
	// Changed reports whether a snapshot differs from the screen before the bot's latest actions or, if it has not acted since
	// its last picture, from that. Carets, and what was moving already, do not count.
	Changed(Snapshot) bool
	// Remember notes that the bot gets a picture of a snapshot. By the id, Wait and ChangesSince compare the screen with it.
	// The last 16 are kept.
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

func (a screenAnalytics) Remember(s Snapshot) string { return a.Analyser.Remember(s.frame, s.epoch) }
func (a screenAnalytics) Changed(s Snapshot) bool    { return a.Analyser.Changed(s.frame, s.epoch) }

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
	if at, known, _ := s.Pointer(); known {
		seen.Pointer = []image.Point{at}
	}
	switch sight := span.For(visibility.Machine); {
	case s.config.Edge, sight == visibility.Hidden, sight == visibility.Lingering && live: // an edge hears of a takeover too late
		seen.Paused = activity.Takeover
	case !live:
		seen.Paused = activity.Unreachable
	}
	return seen
}
