package relay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/screenrelay/screenrelay/relay/internal/upstream"
)

const (
	// patience is how long a probe may go unanswered. With the half second between probes and
	// one of these ticks, a frozen screen is called stale within 1.7 s.
	patience      = time.Second
	superviseTick = 200 * time.Millisecond
	// abandonAfter is when a silent remote connection is presumed dead. A local one would have reported it.
	abandonAfter = 15 * time.Second
	// confirmTimeout bounds the wait for a first connection.
	confirmTimeout = 3 * time.Second
)

var errUnanswered = errors.New("a probe went unanswered")

// supervise watches the clock for the screen, since a frozen server raises no error.
func (s *Screen) supervise() {
	ticker := time.NewTicker(superviseTick)
	defer ticker.Stop()
	for ticks := 0; ; ticks++ {
		select {
		case <-s.ctx.Done():
			return
		case <-ticker.C:
		}
		now := time.Now()
		if conn := s.conn.Load(); conn != nil {
			s.checkProbe(conn, now)
		}
		if ticks%10 == 0 {
			s.stage.Trim(now)
		}
	}
}

func (s *Screen) checkProbe(conn *upstream.Conn, now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	waited := conn.Unanswered(now)
	if waited > patience && s.conn.Load() == conn {
		s.setFreshnessLocked(Stale, nil)
	}
	if waited > abandonAfter && s.config.Remote && conn.Silent(now) > abandonAfter {
		s.workers.Go(conn.Abandon)
	}
}

func (s *Screen) setFreshnessLocked(freshness Freshness, cause error) {
	freshness, cause = s.edge.judge(freshness, cause)
	if freshness == s.state.Freshness && fmt.Sprint(cause) == fmt.Sprint(s.state.Err) {
		return
	}
	switch {
	case freshness == Live:
		s.stage.Dim("")
		s.log.Info("screen is live")
	case s.state.Freshness == Live:
		s.stage.Dim("Not live: the screen stopped answering at " + s.state.ConfirmedAt.Format("15:04:05 MST"))
	}
	switch {
	case freshness == Live:
	case freshness == Stale:
		s.log.Warn("screen is not answering", "cause", cmp.Or(cause, errUnanswered))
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

// confirm returns once the newest frame is no older than the call.
func (s *Screen) confirm(ctx context.Context) error {
	timeout := time.NewTimer(confirmTimeout)
	defer timeout.Stop()
	for {
		changed := s.Changed()
		state, conn := s.State(), s.conn.Load()
		var confirmed <-chan struct{}
		switch {
		case state.Freshness == Stale:
			return fmt.Errorf("%w: its server is not answering", ErrUnreachable)
		case conn != nil:
			confirmed = conn.Confirm()
		case state.Err != nil:
			return fmt.Errorf("%w: %w", ErrUnreachable, state.Err)
		}
		select {
		case <-confirmed:
			return s.originLive()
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
