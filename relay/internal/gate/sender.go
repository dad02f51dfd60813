package gate

import (
	"image"
	"sync/atomic"
	"time"

	"github.com/screenrelay/screenrelay/internal/lease"
	"github.com/screenrelay/screenrelay/relay/internal/keymap"
)

// Kind says which of an Input's fields count.
type Kind uint8

const (
	KeyDown    Kind = iota // Keysym, Scancode
	KeyUp                  // Keysym, Scancode
	Text                   // Text
	Pointer                // Point, Buttons
	Clipboard              // Text
	Resize                 // Point
	ReleaseAll             // none
)

type Input struct {
	Kind             Kind
	Buttons          uint8
	Keysym, Scancode uint32
	Point            image.Point
	Text             string
	HeardCopies      *uint32 // if set, Clipboard yields to any copy with a later number
}

// Releases reports whether in can only let go, so that it is harmless at any time and no loss when dropped.
func (in Input) Releases() bool { return in.Kind == KeyUp || in.Kind == ReleaseAll }

// Notice is what the gate has to tell one viewer: an error, or a copy on the screen, or both.
type Notice struct {
	Err           error
	Clipboard     string
	Copy          uint32
	MayHaveCopied bool
}

// A Sender is one source of input: the bot, or one connection of a viewer that may take control.
type Sender struct {
	gate   *Gate
	notify func(Notice)

	viewerID   string // guarded by gate.mu
	overflowed bool   // likewise

	copies atomic.Uint32 // how many it has been told of

	keyboard keymap.Keyboard // writer only
	buttons  uint8           // writer only
}

// Join adds a connection, which is nobody's until [Sender.ActFor]. notify must not block.
func (g *Gate) Join(notify func(Notice)) *Sender {
	s := &Sender{gate: g, notify: notify}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.senders[s] = struct{}{}
	return s
}

// ActFor makes the sender that viewer's, or with "" nobody's. Whatever the viewer's earlier connections hold is
// released: one that died in silence can linger for minutes, and its Control would turn typing into shortcuts.
func (s *Sender) ActFor(viewerID string) {
	g := s.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.lease.HeldBy(viewerID) {
		for earlier := range g.senders {
			if release := (Input{Kind: ReleaseAll}); earlier.viewerID == viewerID && g.queue.hasRoom(release) {
				g.pushLocked(job{sender: earlier, input: release})
			}
		}
	}
	s.viewerID = viewerID
}

func (s *Sender) Holds() bool {
	s.gate.mu.Lock()
	defer s.gate.mu.Unlock()
	return s.gate.lease.HeldBy(s.viewerID)
}

// Leave lets the sender's queued input through and then releases what it holds. The lease stays.
func (s *Sender) Leave() {
	_ = s.Send(Input{Kind: ReleaseAll}, nil) // a release is never refused
	s.gate.mu.Lock()
	defer s.gate.mu.Unlock()
	delete(s.gate.senders, s)
}

// Send queues input, made under the epoch if one is given, or says why not. It never waits.
func (s *Sender) Send(in Input, epoch *uint64) error {
	g := s.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	_, joined := g.senders[s]
	var refusal error
	switch {
	case !joined || !g.lease.HeldBy(s.viewerID) || g.closing:
		refusal = lease.ErrNotHolder
	case !g.live || g.closed:
		refusal = ErrUnreachable
	case epoch != nil && *epoch != g.lease.Epoch && !in.Releases():
		refusal = ErrStaleEpoch
	case !g.queue.hasRoom(in):
		refusal = ErrBacklog
		s.overflowLocked()
	default:
		s.overflowed = false
		g.pushLocked(job{sender: s, input: in, made: time.Now()})
	}
	if in.Releases() {
		return nil // whatever refuses one has also released everything
	}
	return refusal
}

// overflowLocked releases everything, once for each run of refusals, since those may include releases.
func (s *Sender) overflowLocked() {
	if !s.overflowed {
		s.overflowed = true
		s.gate.pushLocked(job{sender: s, input: Input{Kind: ReleaseAll}})
	}
}
