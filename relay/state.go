package relay

import "time"

// Freshness says whether a screen's picture can be trusted. A still screen is live.
type Freshness string

// The states of a picture.
const (
	Live    Freshness = "live"    // the server answers probes
	Stale   Freshness = "stale"   // connected, but the probes go unanswered
	Offline Freshness = "offline" // not connected
)

// State describes a screen at one moment.
type State struct {
	Width, Height int // 0 until the screen has been reached
	Title         string
	Viewers       int
	Lease         Lease
	Help          string // see [Screen.ShowHelp]

	Freshness   Freshness
	ConfirmedAt time.Time // when the server last answered a probe
	ChangedAt   time.Time // when a pixel last changed
	Err         error     // why it is offline; nil during the first attempt
}

// State returns the present state.
func (s *Screen) State() State {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state
}

// Changed returns a channel that is closed at the next change of State, its two times apart.
// Call it before State, so that no change falls between the two.
func (s *Screen) Changed() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.changed
}

func (s *Screen) announceLocked() {
	close(s.changed)
	s.changed = make(chan struct{})
}
