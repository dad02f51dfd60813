package relay

import (
	"context"
	"sync"

	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/relay/internal/feed"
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
}

// A Viewer is one connection's place at a screen.
type Viewer struct {
	screen *Screen
	config ViewerConfig
	feed   *feed.Feed
	join   int // which of its ID's connections this is

	ctx    context.Context
	cancel context.CancelFunc
	input  viewerInput
	left   sync.Once
}

// Join adds a viewer, which must Leave.
func (s *Screen) Join(config ViewerConfig) (*Viewer, error) {
	if s.ctx.Err() != nil {
		return nil, ErrClosed
	}
	v := &Viewer{screen: s, config: config, feed: s.stage.Join(config.ID), input: s.control.join(config)}
	v.ctx, v.cancel = context.WithCancel(s.ctx)
	v.join = s.countViewer(config, 1)
	return v, nil
}

// Leave removes the viewer and releases its keys and buttons. It never hands back control.
func (v *Viewer) Leave() {
	v.left.Do(func() {
		v.cancel()
		v.input.leave()
		v.feed.Leave()
		v.screen.countViewer(v.config, -1)
	})
}

// Context returns a child of ctx that also ends when the viewer leaves or, with the cause ErrClosed, when its screen is closed.
func (v *Viewer) Context(ctx context.Context) context.Context {
	ctx, cancel := context.WithCancelCause(ctx)
	context.AfterFunc(v.ctx, func() { cancel(ErrClosed) })
	return ctx
}

// Feed is how package transports gets the viewer's picture. Its type is internal, and its methods may change.
func (v *Viewer) Feed() picture.Feed { return v.feed }
