package relay

import (
	"context"
	"crypto/rand"
	"sync"
	"sync/atomic"
	"time"

	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/relay/internal/feed"
	"github.com/screenrelay/screenrelay/relay/internal/gate"
	"github.com/screenrelay/screenrelay/relay/internal/visibility"
)

// ViewerConfig says who is watching.
type ViewerConfig struct {
	// ID is the viewer's secret identity. A reconnect with the same one is the same viewer.
	ID string
	// Name is shown to others.
	Name string
	// MayControl says that its input counts while it holds control.
	MayControl bool
	// Unattended leaves it out of State.Viewers, since nobody is looking. Others still see its name.
	Unattended bool
	// Recorder makes it see what the bot may see: nothing of any takeover.
	Recorder bool
	// Interval says that it needs at most one picture in so long. The screen is read only as often as some viewer needs.
	Interval time.Duration
	// Guest makes it see no takeover but its own, and lets it take over only from the bot: see [Takeover.Guest].
	Guest bool

	// Shared lets several connections use this ID, each as its own viewer, as stock clients on one token do.
	// When the ID holds control, only one has it: the last with TookOver or, after any other takeover, the newest
	// at that time. If that newest one leaves, the next to connect gets it.
	Shared bool
	// TookOver says that this connection has just asked for control: see [Takeover.Automatic].
	TookOver bool
	// Resumes lets this Shared connection take control from an earlier one that has stopped answering, as when a phone
	// has changed networks. That takes a few seconds.
	Resumes bool
	// Chords lets a stock client take over with Ctrl+Alt+Shift+Home, and hand back with Ctrl+Alt+Shift+End.
	Chords bool
}

// audience is who looks through a connection that acts for that ID or, given "", for nobody.
func (c ViewerConfig) audience(viewerID string) visibility.Audience {
	switch {
	case c.Recorder:
		return visibility.Machine
	case c.Guest:
		return visibility.Guest(ViewerHash(viewerID))
	}
	return visibility.Person(ViewerHash(viewerID))
}

// A Viewer is one connection's place at a screen.
type Viewer struct {
	screen  *Screen
	config  ViewerConfig
	feed    *feed.Feed
	visitor string // its identity in the company
	join    int    // which of its visitor's connections this is

	answers atomic.Uint64 // how many messages it has acknowledged

	sender  *gate.Sender // nil unless it may take control
	notices chan Notice

	ctx    context.Context
	cancel context.CancelFunc
	left   sync.Once
}

// Join adds a viewer, which must Leave.
func (s *Screen) Join(config ViewerConfig) (*Viewer, error) {
	if s.ctx.Err() != nil {
		return nil, ErrClosed
	}
	v := &Viewer{screen: s, config: config, visitor: config.ID, feed: s.publisher.Join(config.ID, config.audience(""))}
	if s.control.gate != nil && config.MayControl {
		v.notices = make(chan Notice, keptNotices)
		v.sender = s.control.gate.Join(v.notify)
	}
	if config.Shared {
		v.visitor = rand.Text()
	}
	v.ctx, v.cancel = context.WithCancel(s.ctx)
	s.demand.join(v)
	s.seat.admit(v)
	v.join = s.company.count(v, 1)
	return v, nil
}

// Leave removes the viewer and releases its keys and buttons. It never hands back control.
func (v *Viewer) Leave() {
	v.left.Do(func() {
		v.cancel()
		if v.sender != nil {
			v.sender.Leave()
		}
		v.feed.Leave()
		v.screen.demand.leave(v)
		v.screen.seat.dismiss(v)
		v.screen.company.count(v, -1)
	})
}

// Context returns a child of ctx that also ends when the viewer leaves or, with the cause ErrClosed, when its screen is closed.
func (v *Viewer) Context(ctx context.Context) context.Context {
	ctx, cancel := context.WithCancelCause(ctx)
	context.AfterFunc(v.ctx, func() { cancel(ErrClosed) })
	return ctx
}

// Config returns what the viewer joined with.
func (v *Viewer) Config() ViewerConfig { return v.config }

// viewerFeed lets a screen know what a transport tells its viewer's feed.
type viewerFeed struct {
	picture.Feed
	viewer *Viewer
}

func (f viewerFeed) Acknowledge(number uint32, held time.Duration) {
	f.viewer.answers.Add(1)
	f.Feed.Acknowledge(number, held)
}

func (f viewerFeed) Pause(paused bool) {
	f.viewer.screen.demand.pause(f.viewer, paused)
	f.Feed.Pause(paused)
}

func init() {
	picture.FeedOf = func(viewer any) picture.Feed {
		v := viewer.(*Viewer)
		return viewerFeed{v.feed, v}
	}
}
