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

// The kinds of input.
const (
	KeyDown    Kind = iota // Keysym, Scancode
	KeyUp                  // Keysym, Scancode
	Text                   // Text
	Pointer                // Point, Buttons
	Clipboard              // Text
	Resize                 // Point
	ReleaseAll             // none
)

// Input is one thing that a viewer does.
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

// Hand is one connection of a viewer that may take control.
type Hand struct {
	gate   *Gate
	notify func(Notice)

	viewerID   string // guarded by gate.mu
	overflowed bool   // likewise

	copies atomic.Uint32 // how many it has been told of

	keyboard keymap.Keyboard // typist only
	buttons  uint8           // typist only
}

// Join adds a connection, which is nobody's until [Hand.ActFor]. notify must not block.
func (g *Gate) Join(notify func(Notice)) *Hand {
	h := &Hand{gate: g, notify: notify}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.hands[h] = struct{}{}
	return h
}

// ActFor makes the hand that viewer's, or with "" nobody's. Whatever the viewer's earlier connections hold is
// released: one that died in silence can linger for minutes, and its Control would turn typing into shortcuts.
func (h *Hand) ActFor(viewerID string) {
	g := h.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.lease.HeldBy(viewerID) {
		for earlier := range g.hands {
			if release := (Input{Kind: ReleaseAll}); earlier.viewerID == viewerID && g.queue.hasRoom(release) {
				g.pushLocked(job{hand: earlier, input: release})
			}
		}
	}
	h.viewerID = viewerID
}

// Holds reports whether the hand acts for the holder.
func (h *Hand) Holds() bool {
	h.gate.mu.Lock()
	defer h.gate.mu.Unlock()
	return h.gate.lease.HeldBy(h.viewerID)
}

// Leave lets the hand's queued input through and then releases what it holds. The lease stays.
func (h *Hand) Leave() {
	_ = h.Send(Input{Kind: ReleaseAll}, nil) // a release is never refused
	h.gate.mu.Lock()
	defer h.gate.mu.Unlock()
	delete(h.gate.hands, h)
}

// Send queues input, made under the epoch if one is given, or says why not. It never waits.
func (h *Hand) Send(in Input, epoch *uint64) error {
	g := h.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	_, joined := g.hands[h]
	var refusal error
	switch {
	case !joined || !g.lease.HeldBy(h.viewerID) || g.closing:
		refusal = lease.ErrNotHolder
	case !g.live || g.closed:
		refusal = ErrUnreachable
	case epoch != nil && *epoch != g.lease.Epoch && !in.Releases():
		refusal = ErrStaleEpoch
	case !g.queue.hasRoom(in):
		refusal = ErrBacklog
		h.overflowLocked()
	default:
		h.overflowed = false
		g.pushLocked(job{hand: h, input: in, made: time.Now()})
	}
	if in.Releases() {
		return nil // whatever refuses one has also released everything
	}
	return refusal
}

// overflowLocked releases everything, once for each run of refusals, since those may include releases.
func (h *Hand) overflowLocked() {
	if !h.overflowed {
		h.overflowed = true
		h.gate.pushLocked(job{hand: h, input: Input{Kind: ReleaseAll}})
	}
}
