package relay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/screenrelay/screenrelay/relay/internal/frame"
	"github.com/screenrelay/screenrelay/relay/internal/upstream"
	"github.com/screenrelay/screenrelay/rfb"
)

const (
	handshakeTimeout = 10 * time.Second
	firstBackoff     = 50 * time.Millisecond
	// A local socket is cheap to try, and its picture must be back within a second of the server.
	maxLocalBackoff  = 500 * time.Millisecond
	maxRemoteBackoff = 5 * time.Second
	// refusedBackoff follows a mistake in the settings. It keeps wrong passwords from getting this host locked out.
	refusedBackoff = 30 * time.Second
)

// redial keeps the screen connected until it is closed.
func (s *Screen) redial() {
	longest := maxLocalBackoff
	if s.config.Remote {
		longest = maxRemoteBackoff
	}
	for backoff := firstBackoff; ; backoff = min(2*backoff, longest) {
		began := time.Now()
		err := s.connect()
		if s.ctx.Err() != nil {
			return
		}
		s.mu.Lock()
		s.setFreshnessLocked(Offline, err)
		s.mu.Unlock()
		if time.Since(began) > longest {
			backoff = firstBackoff
		}
		if errors.Is(err, rfb.ErrWrongPassword) || errors.Is(err, upstream.ErrRelay) {
			backoff = refusedBackoff
		}
		select {
		case <-time.After(backoff):
		case <-s.ctx.Done():
			return
		}
	}
}

// connect serves one connection and returns why it ended.
func (s *Screen) connect() error {
	s.dials.Add(1)
	conn, err := s.handshake()
	if err != nil {
		return err
	}
	defer context.AfterFunc(s.ctx, conn.Abandon)()
	s.setTitle(conn.Client.Name())
	s.conn.Store(conn)
	defer s.conn.Store(nil)
	conn.Watch(s.watched.Load())
	if err = conn.Run(s.publisher.Frame()); errors.Is(err, io.EOF) {
		return errors.New("the server closed the connection")
	}
	return err
}

func (s *Screen) handshake() (*upstream.Conn, error) {
	ctx, cancel := context.WithTimeout(s.ctx, handshakeTimeout)
	defer cancel()
	wire, err := s.config.Dial(ctx)
	if err != nil {
		return nil, err
	}
	inTime := context.AfterFunc(ctx, func() { _ = wire.Close() })
	conn, err := upstream.Handshake(wire, upstream.Config{Password: s.config.Password, Remote: s.config.Remote, Relay: s.config.expectation()}, sink{s})
	if !inTime() {
		return nil, fmt.Errorf("no RFB handshake within %v: the server is frozen, or is not a VNC server", handshakeTimeout)
	}
	if err != nil {
		_ = wire.Close()
	}
	return conn, err
}

func (s *Screen) setTitle(title string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if title != s.state.Title {
		s.state.Title = title
		s.publisher.ShowTitle(title)
		s.announceLocked()
	}
}

// sink is a screen as its upstream connection sees it.
type sink struct{ *Screen }

func (s sink) Frame(f *frame.Frame) {
	now := time.Now()
	s.publisher.ShowFrame(f)
	s.frames.Add(1)
	if waited, ok := s.control.echo(now); ok {
		s.observe(StageInputToFrame, waited)
	}
	if !f.ReadAt.IsZero() {
		s.observe(StageIngest, now.Sub(f.ReadAt))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.state.ChangedAt = now
	if f.Size.X != s.state.Width || f.Size.Y != s.state.Height {
		s.state.Width, s.state.Height = f.Size.X, f.Size.Y
		s.announceLocked()
	}
}

func (s sink) Event(event rfb.Event) {
	s.control.handle(event)
	if update, ok := event.(rfb.Update); ok {
		if update.Cursor != nil {
			s.publisher.ShowCursor(update.Cursor)
		}
		if update.Name != nil {
			s.setTitle(*update.Name)
		}
	}
}

// expectation refuses a relay as the source of a screen with a lease, which would be blind to takeovers there.
func (c Config) expectation() upstream.Expectation {
	switch {
	case c.Edge:
		return upstream.MustBeRelay
	case c.LeaseDir != "":
		return upstream.MustNotBeRelay
	}
	return upstream.MayBeRelay
}
