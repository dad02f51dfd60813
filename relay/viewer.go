package relay

import (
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
}

// A Viewer is one connection's place at a screen.
type Viewer struct {
	screen *Screen
	config ViewerConfig
	feed   *feed.Feed
	left   sync.Once
}

// Join adds a viewer, which must Leave.
func (s *Screen) Join(config ViewerConfig) (*Viewer, error) {
	if s.ctx.Err() != nil {
		return nil, ErrClosed
	}
	v := &Viewer{screen: s, config: config, feed: s.stage.Join(config.ID)}
	s.countViewers(1)
	return v, nil
}

// Leave removes the viewer. It never hands back control.
func (v *Viewer) Leave() {
	v.left.Do(func() {
		v.feed.Leave()
		v.screen.countViewers(-1)
	})
}

// Done is closed when the screen is.
func (v *Viewer) Done() <-chan struct{} { return v.screen.ctx.Done() }

// Feed is how package transports gets the viewer's picture. Its type is internal, and its methods may change.
func (v *Viewer) Feed() picture.Feed { return v.feed }

func (s *Screen) countViewers(change int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.state.Viewers += change
	s.announceLocked()
}
