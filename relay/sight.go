package relay

import (
	"context"
	"errors"
	"image"
	"time"

	"github.com/screenrelay/screenrelay/relay/internal/frame"
	"github.com/screenrelay/screenrelay/relay/internal/upstream"
	"github.com/screenrelay/screenrelay/relay/internal/visibility"
)

// ErrHumanHasControl is the fence's refusal.
var ErrHumanHasControl = errors.New("a human has control of the screen; try again after the hand-back")

// crossed is that refusal for a call that outlasted the takeover.
type crossed struct{}

func (crossed) Error() string {
	return "a human had control of the screen during the call, so its result was discarded; capture the screen again"
}

func (crossed) Unwrap() error { return ErrHumanHasControl }

// reconfirmEvery is the pause between attempts to confirm the frame of a screen that is not answering.
const reconfirmEvery = time.Second

// curtainedAge is the least age told of a hidden picture. A holder's clicks bring proofs of their own, which would
// time them; it is more than the wait for a routine one.
const curtainedAge = upstream.Heartbeat + 100*time.Millisecond

// Fence runs work only if the bot holds control, and fails with [ErrHumanHasControl] unless it held it throughout,
// whichever process may have changed the lease. The caller must then discard whatever work produced.
func (s *Screen) Fence(work func(epoch uint64) error) error {
	_, before := s.newest()
	if before.For(visibility.Machine) == visibility.Hidden {
		return ErrHumanHasControl
	}
	err := work(before.Epoch())
	switch _, after := s.newest(); {
	case after.For(visibility.Machine) == visibility.Hidden:
		return ErrHumanHasControl
	case after.Epoch() != before.Epoch():
		return crossed{}
	}
	return err
}

// Capture returns a picture that is no older than the call. It fails with [ErrUnreachable], or as [Screen.Fence] does.
func (s *Screen) Capture(ctx context.Context) (*image.RGBA, error) {
	var f *frame.Frame
	err := s.Fence(func(uint64) error {
		err := s.Confirm(ctx)
		f = s.publisher.Frame()
		return err
	})
	if err != nil {
		return nil, err
	}
	return f.Image(), nil
}

// Confirm returns once the screen's newest frame is no older than the call, or with [ErrUnreachable].
// That lifts any curtain that lingers from an earlier takeover.
func (s *Screen) Confirm(ctx context.Context) error {
	_, asked := s.publisher.Newest()
	if err := s.confirm(ctx); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, span := s.publisher.Newest(); span.Lingers() && span.Epoch() == asked.Epoch() {
		s.setSpanLocked(visibility.Confirmed(s.state.Lease.visibility()))
	}
	return nil
}

// newest returns the newest frame, and a span that covers it even if another process has just changed the lease.
func (s *Screen) newest() (*frame.Frame, visibility.Span) {
	for {
		f, span := s.publisher.Newest()
		if s.Lease().Epoch == span.Epoch() {
			return f, span
		}
	}
}

// liftCurtains confirms the frame whenever that would let someone see it again.
func (s *Screen) liftCurtains() {
	for s.ctx.Err() == nil {
		changed := s.Changed()
		var again <-chan time.Time
		if _, span := s.publisher.Newest(); span.Lingers() && s.Confirm(s.ctx) != nil {
			again = time.After(reconfirmEvery)
		}
		select {
		case <-changed:
		case <-again:
		case <-s.ctx.Done():
		}
	}
}

// awaitFirstPicture keeps a viewer who has just come from being shown a curtain that is about to lift.
func (s *Screen) awaitFirstPicture(ctx context.Context) {
	if _, span := s.publisher.Newest(); !span.Lingers() || s.Confirm(ctx) == nil {
		s.awaitCurrent(ctx)
	}
}

// showLeaseLocked puts a lease into effect for everyone who looks.
func (s *Screen) showLeaseLocked(l Lease) {
	_, span := s.publisher.Newest()
	s.state.Lease = l
	if span = span.Then(l.visibility()); s.frames.Load() == 0 && s.conn.Load() == nil {
		span = visibility.Confirmed(l.visibility()) // nothing has been read that could linger
	}
	s.setSpanLocked(span)
}

func (s *Screen) setSpanLocked(span visibility.Span) {
	if _, before := s.publisher.Newest(); span != before {
		s.publisher.ShowSpan(span)
		s.control.hidePointer(!span.For(visibility.Anyone).Sees())
		if sees := span.For(visibility.Machine).Sees(); sees != before.For(visibility.Machine).Sees() {
			s.changedInTheOpen = earlier(s.state.ChangedAt, s.state.Lease.Since)
			s.meter.hold(!sees)
		}
	}
	s.announceLocked()
}

// stateLocked returns as much of the state as an audience gets.
func (s *Screen) stateLocked(audience visibility.Audience) State {
	state := s.state
	if _, span := s.publisher.Newest(); !span.For(audience).Sees() {
		state.Curtain, state.Title, state.ChangedAt = true, "", s.changedInTheOpen
		state.ConfirmedAt = earlier(state.ConfirmedAt, time.Now().Add(-curtainedAge))
	}
	return state
}

func (l Lease) visibility() visibility.Lease {
	return visibility.Lease{Epoch: l.Epoch, Human: l.Human, Private: l.Private, Holder: l.ViewerHash}
}

// earlier ignores b if it is not set.
func earlier(a, b time.Time) time.Time {
	if !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
