package relay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/relay/internal/upstream"
)

const (
	// staleAfter is the age at which a frame stops being live. It leaves time for the news to reach viewers.
	staleAfter = picture.MaxAge - 250*time.Millisecond
	// liveUnder is the age under which it is live again: one that lasts until the next heartbeat, so that it does not flicker.
	liveUnder = staleAfter - upstream.Heartbeat
	// firstPatience is how long a new connection may take to become live before it is called stale.
	firstPatience = 10 * time.Second
	// abandonAfter is when a silent remote connection is presumed dead. A local one would have reported it.
	abandonAfter = 15 * time.Second
	// confirmTimeout bounds the wait for a proof.
	confirmTimeout = 3 * time.Second
	trimEvery      = 2 * time.Second
)

var errOld = errors.New("its answers are late or missing")

// supervise watches the clock for the screen, since a frozen server raises no error.
func (s *Screen) supervise() {
	check, trim := time.NewTimer(0), time.NewTicker(trimEvery)
	defer check.Stop()
	defer trim.Stop()
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-check.C:
			check.Reset(s.checkAge())
		case now := <-trim.C:
			s.publisher.Trim(now)
		}
	}
}

// checkAge calls the screen stale if it is, and returns how soon it can next become so.
func (s *Screen) checkAge() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	conn, now := s.conn.Load(), time.Now()
	if conn == nil {
		return upstream.Heartbeat
	}
	if s.config.Remote && conn.Silent(now) > abandonAfter {
		s.workers.Go(conn.Abandon)
	}
	deadline := conn.OpenedAt.Add(firstPatience)
	if s.linkLocked() == Live {
		deadline = s.state.ConfirmedAt.Add(staleAfter)
	}
	if now.Before(deadline) {
		return min(deadline.Sub(now), upstream.Heartbeat)
	}
	s.setFreshnessLocked(Stale, nil)
	return upstream.Heartbeat
}

func (s sink) Proved(at time.Time) {
	age := time.Since(at)
	s.observe(StageProbe, age)
	s.mu.Lock()
	defer s.mu.Unlock()
	if at.Before(s.state.ConfirmedAt) {
		return // a new connection to an origin may begin with an older proof than the last one had
	}
	s.publisher.Prove(at)
	size := s.publisher.Frame().Size
	s.state.Width, s.state.Height, s.state.ConfirmedAt = size.X, size.Y, at
	if age < liveUnder {
		s.setFreshnessLocked(Live, nil)
	}
	if s.proved != nil {
		close(s.proved)
		s.proved = nil
	}
}

func (s *Screen) setFreshnessLocked(freshness Freshness, cause error) {
	freshness, cause = s.edge.judge(freshness, cause)
	if freshness == s.state.Freshness && fmt.Sprint(cause) == fmt.Sprint(s.state.Err) {
		return
	}
	switch {
	case freshness == Live:
		s.publisher.Dim("")
		s.log.Info("screen is live")
	case s.state.Freshness == Live:
		s.publisher.Dim("Not live since " + s.state.ConfirmedAt.Format("15:04:05 MST"))
	}
	switch {
	case freshness == Live:
	case freshness == Stale:
		s.log.Warn("screen is not answering", "cause", cmp.Or(cause, errOld))
	case cause == nil: // an edge has yet to hear from its origin
	case s.config.MeantOff == nil || !s.config.MeantOff():
		s.log.Warn("screen is offline", "cause", cause)
	case s.state.Freshness != Offline || s.state.Err == nil:
		s.log.Info("screen is off")
	}
	s.following.Store(false)
	s.control.setUpstream(s.conn.Load(), freshness == Live)
	s.state.Freshness, s.state.Err = freshness, cause
	s.announceLocked()
}

// confirm returns once the screen is live, and its newest frame was the screen's at some moment after the call began.
func (s *Screen) confirm(ctx context.Context) error {
	timeout := time.NewTimer(confirmTimeout)
	defer timeout.Stop()
	var asked *upstream.Conn
	var askedAt time.Time
	for {
		s.mu.Lock()
		if s.proved == nil {
			s.proved = make(chan struct{})
		}
		state, conn, changed, proved, originErr := s.state, s.conn.Load(), s.changed, s.proved, s.edge.originErr()
		s.mu.Unlock()
		switch {
		case state.Freshness == Live && asked != nil && !state.ConfirmedAt.Before(askedAt):
			return nil
		case conn == nil && state.Err != nil:
			return fmt.Errorf("%w: %w", ErrUnreachable, state.Err)
		case originErr != nil:
			return originErr
		case state.Freshness == Stale:
			return fmt.Errorf("%w: its server is not answering", ErrUnreachable)
		case conn != nil && conn != asked:
			asked, askedAt = conn, conn.Prove()
		}
		select {
		case <-proved:
		case <-changed:
		case <-timeout.C:
			return fmt.Errorf("%w: no answer within %v", ErrUnreachable, confirmTimeout)
		case <-s.ctx.Done():
			return ErrClosed
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// prove asks for a proof, and returns the moment that it will reach. A new connection brings one anyway.
func (s *Screen) prove() time.Time {
	if conn := s.conn.Load(); conn != nil {
		return conn.Prove()
	}
	return time.Now()
}

// awaitCurrent holds back a first picture while the frame may be from the slow reading of an unwatched screen.
func (s *Screen) awaitCurrent(ctx context.Context) {
	if !s.following.Load() && s.confirm(ctx) == nil {
		s.following.Store(s.watched.Load())
	}
}

func (s *Screen) watch(watched bool) {
	s.watched.Store(watched)
	s.following.Store(false)
	if conn := s.conn.Load(); conn != nil {
		conn.Watch(watched)
	}
}
