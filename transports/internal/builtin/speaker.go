package builtin

import (
	"context"
	"errors"
	"image"
	"reflect"
	"time"

	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/transports/internal/wire"
)

const (
	beatEvery    = 250 * time.Millisecond
	pointerEvery = 30 * time.Millisecond
	// lagging is the age from which a viewer is told at once when it has been sent a newer picture.
	lagging = time.Second
	// listedViewers bounds the state message, which every viewer gets whenever one comes or goes.
	listedViewers = 12
)

var upstreamCodes = map[relay.Freshness]uint8{relay.Live: 0, relay.Stale: 1, relay.Offline: 2}

// Paths lead to the viewer. Their methods keep nothing of a message, and may block while the link is full.
type Paths interface {
	Send(message []byte) error
	SendPicture(wire.Message) error
}

// A speaker is a session's one writer. It sends what is newest when the link has room, and queues nothing.
type speaker struct {
	*Session
	paths   Paths
	scratch []byte

	changed     <-chan struct{}
	moved       <-chan struct{} // nil while pointerRest runs
	pointerRest *time.Timer
	stateDue    bool // viewers came or went, which can wait for the next beat

	// What the viewer was last told.
	screenState    relay.State
	state          state
	beat           heartbeat
	notices        uint32
	pointerAt      image.Point
	pointerKnown   bool
	pointerVersion uint32
}

func (s *speaker) run(ctx context.Context) error {
	beats := time.NewTicker(beatEvery)
	defer beats.Stop()
	s.pointerRest = time.NewTimer(0)
	defer s.pointerRest.Stop()

	err := s.followScreen()
	for err == nil {
		select {
		case <-ctx.Done():
			err = context.Cause(ctx)
		case <-s.feed.Ready():
			err = s.sendPicture()
		case <-beats.C:
			err = s.tick()
		case <-s.changed:
			err = s.followScreen()
		case <-s.moved:
			err = s.sendPointer()
		case <-s.pointerRest.C:
			err = s.sendPointer()
		case n := <-s.viewer.Notices():
			err = s.sendRelayNotice(n)
		case problem := <-s.problems:
			err = s.sendNotice(notice{Problem: problem})
		}
	}
	return err
}

// sendPicture sends one at most, so that a busy screen cannot keep heartbeats waiting.
func (s *speaker) sendPicture() error {
	if message, ok := s.pictures.Next(); ok {
		s.feed.Wake()
		return s.paths.SendPicture(message)
	}
	if s.beat.age > lagging && time.Since(s.feed.ProvedAt()) <= lagging {
		return s.sendHeartbeat()
	}
	return nil
}

func (s *speaker) tick() error {
	if s.stateDue {
		if err := s.sendState(); err != nil {
			return err
		}
	}
	// Only an attempt to send makes the feed look at what the viewer lacks.
	if err := s.sendPicture(); err != nil {
		return err
	}
	return s.sendHeartbeat()
}

func (s *speaker) sendHeartbeat() error {
	screen, provedAt := s.viewer.State(), s.feed.ProvedAt()
	now := time.Now()
	confirmedAge := now.Sub(screen.ConfirmedAt)
	s.beat = heartbeat{
		// The viewer ignores a beat that is not later than the last.
		beat:     max(now.Sub(s.began), s.beat.beat+time.Millisecond),
		upstream: upstreamCodes[screen.Freshness], confirmedAge: confirmedAge,
		picture: s.pictures.LastSent(), age: max(now.Sub(provedAt), confirmedAge),
		echo: s.echo(now), applied: s.applied.Load(),
	}
	s.scratch = s.beat.appendTo(s.scratch[:0])
	return s.paths.Send(s.scratch)
}

func (s *speaker) followScreen() error {
	s.changed = s.screen.Changed()
	before := s.screenState
	s.screenState, s.stateDue = s.viewer.State(), true
	if s.screenState.Lease == before.Lease && s.screenState.Curtain == before.Curtain && s.screenState.Freshness == before.Freshness {
		return nil
	}
	return s.tick()
}

func (s *speaker) sendState() error {
	s.stateDue = false
	next := describeScreen(s.screenState, s.who)
	next.Others, next.Viewers = s.viewer.Company(listedViewers)
	if next.Version = s.state.Version; reflect.DeepEqual(next, s.state) {
		return nil
	}
	next.Version++
	s.state = next
	return s.paths.Send(jsonMessage(typeState, next))
}

func (s *speaker) sendPointer() error {
	at, known, moved := s.screen.Pointer()
	if at == s.pointerAt && known == s.pointerKnown {
		s.moved = moved
		return nil
	}
	s.moved = nil
	if s.hidden.Load() {
		s.pointerRest.Reset(beatEvery)
		return nil
	}
	s.pointerRest.Reset(pointerEvery)
	s.pointerAt, s.pointerKnown = at, known
	s.pointerVersion++
	s.scratch = appendPointer(s.scratch[:0], s.pointerVersion, at, known)
	return s.paths.Send(s.scratch)
}

func (s *speaker) sendRelayNotice(n relay.Notice) error {
	switch {
	case errors.Is(n.Err, relay.ErrNotCopied):
		return s.sendNotice(notice{Problem: describe("Not copied", n.Err), Copy: n.Copy})
	case n.Err != nil:
		return s.sendNotice(notice{Problem: describe(inputDropped, n.Err)})
	}
	return s.sendNotice(notice{Clipboard: n.Clipboard, Copy: n.Copy, MayHaveCopied: n.MayHaveCopied})
}

func (s *speaker) sendNotice(n notice) error {
	s.notices++
	n.ID = s.notices
	return s.paths.Send(jsonMessage(typeNotice, n))
}
