package relay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/internal/wait"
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
)

var errOld = errors.New("its answers are late or missing")

// freshness judges whether a screen's newest frame may pass for live, from the proofs that its connection brings.
// A proof is the server's answer to a probe: it shows that the frame was the screen's when the probe was sent.
type freshness struct {
	*commons
	onVerdict func(conn *upstream.Conn, usable bool)

	conn     atomic.Pointer[upstream.Conn] // nil while offline
	interval atomic.Int64                  // at which the viewers want changes
	upToDate atomic.Bool                   // all changes have been read since the screen was last confirmed, so none can be waiting
	moved    wait.Signal                   // at each proof and each new verdict

	mu          sync.Mutex
	verdict     Freshness
	cause       error
	confirmedAt time.Time
	pauses      pauses
	edge        *edge // nil unless Config.Edge
}

func (f *freshness) describe() State {
	f.mu.Lock()
	defer f.mu.Unlock()
	return State{Freshness: f.verdict, Err: f.cause, ConfirmedAt: f.confirmedAt}
}

// follow takes proofs from a new connection, until ended is called.
func (f *freshness) follow(conn *upstream.Conn) (ended func()) {
	f.conn.Store(conn)
	conn.Watch(time.Duration(f.interval.Load()))
	return func() { f.conn.Store(nil) }
}

// lose calls the screen offline.
func (f *freshness) lose(cause error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.pauses = pauses{}
	f.judgeLocked(Offline, cause)
}

// supervise watches the clock, since a frozen server raises no error.
func (f *freshness) supervise() {
	for f.ctx.Err() == nil {
		_ = wait.For(f.ctx, f.checkAge())
	}
}

// checkAge calls the screen stale if it is, and returns how soon it can next become so.
func (f *freshness) checkAge() time.Duration {
	f.mu.Lock()
	defer f.mu.Unlock()
	conn, now := f.conn.Load(), time.Now()
	if conn == nil {
		return upstream.Heartbeat
	}
	if f.config.Remote && conn.Silent(now) > abandonAfter {
		f.workers.Go(conn.Abandon)
	}
	deadline := conn.OpenedAt.Add(firstPatience)
	if f.verdict == Live || f.edge != nil && f.edge.link == Live {
		deadline = f.confirmedAt.Add(staleAfter)
	}
	if now.Before(deadline) {
		return min(deadline.Sub(now), wait.UntilTick(upstream.Heartbeat))
	}
	f.judgeLocked(Stale, f.pauses.excuse(conn, f.confirmedAt, now))
	return upstream.Heartbeat
}

func (f *freshness) proved(at time.Time) {
	age := time.Since(at)
	f.meter.observe(StageProbe, age)
	f.mu.Lock()
	defer f.mu.Unlock()
	if at.Before(f.confirmedAt) {
		return // a new connection to an origin may begin with an older proof than the last one had
	}
	f.publisher.Prove(at)
	now := time.Now()
	f.pauses.noteProof(f.conn.Load(), at, f.confirmedAt, now)
	f.confirmedAt = at
	if f.pauses.slow() {
		f.judgeLocked(Stale, errSlow)
	} else if age < liveUnder {
		f.judgeLocked(Live, nil)
	}
	f.moved.Notify()
}

// judgeLocked gives the screen its verdict, from how its connection fares.
func (f *freshness) judgeLocked(link Freshness, linkErr error) {
	verdict, cause := f.edge.judge(link, linkErr)
	if verdict == f.verdict && fmt.Sprint(cause) == fmt.Sprint(f.cause) {
		return
	}
	if verdict == Live {
		f.publisher.Dim("")
	} else if f.verdict == Live {
		f.publisher.Dim("Not live since " + f.confirmedAt.Format("15:04:05 MST"))
	}
	switch {
	case verdict == Live:
		f.log.Info("screen is live")
	case verdict == Stale:
		f.log.Warn("screen is not answering", "cause", cmp.Or(cause, errOld))
	case cause == nil: // an edge has yet to hear from its origin
	case f.config.MeantOff == nil || !f.config.MeantOff():
		f.log.Warn("screen is offline", "cause", cause)
	case f.verdict != Offline || f.cause == nil:
		f.log.Info("screen is off")
	}
	if live := verdict == Live; live != (f.verdict == Live) && f.config.OnLive != nil && f.ctx.Err() == nil {
		f.config.OnLive(live, cause)
	}
	f.upToDate.Store(false)
	f.onVerdict(f.conn.Load(), verdict == Live || errors.Is(cause, errSlow))
	f.verdict, f.cause = verdict, cause
	f.moved.Notify()
	f.changed.Notify()
}

// confirm returns once the screen is live or slow, and its newest frame was its server's at some moment after the call began.
func (f *freshness) confirm(ctx context.Context) error {
	patience := confirmTimeout
	timeout := time.NewTimer(patience)
	defer timeout.Stop()
	var asked *upstream.Conn
	var askedAt time.Time
	var waking bool // part of the wait went on a first picture
	for {
		f.mu.Lock()
		verdict, cause, confirmedAt, originErr := f.verdict, f.cause, f.confirmedAt, f.edge.originErr()
		conn, moved := f.conn.Load(), f.moved.Next()
		f.mu.Unlock()
		slow := errors.Is(cause, errSlow)
		waking = waking || verdict == Offline
		switch {
		case (verdict == Live || slow) && asked != nil && !confirmedAt.Before(askedAt):
			return nil
		case conn == nil && cause != nil:
			return fmt.Errorf("%w: %w", ErrUnreachable, cause)
		case originErr != nil:
			return originErr
		case verdict == Stale && !slow:
			return fmt.Errorf("%w: its server is not answering", ErrUnreachable)
		case conn != nil && conn != asked:
			asked, askedAt = conn, conn.Prove()
		}
		select {
		case <-moved:
		case <-timeout.C:
			if conn = f.conn.Load(); patience < slowTimeout && (slow || waking && conn != nil && conn.Lag() > 0) {
				timeout.Reset(slowTimeout - patience)
				patience = slowTimeout
				continue
			}
			return fmt.Errorf("%w: no answer within %v", ErrUnreachable, patience)
		case <-f.ctx.Done():
			return ErrClosed
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// probe asks for a proof, and returns the moment that one must reach to show the screen as it is now. A new connection brings one anyway.
func (f *freshness) probe() time.Time {
	conn := f.conn.Load()
	if conn == nil {
		return time.Now()
	}
	if lag := conn.Lag(); lag > 0 {
		return time.Now().Add(min(lag, edgeLag)) // a heartbeat will get there
	}
	return conn.Prove()
}

// awaitUpToDate holds back a first picture, since a screen that nobody watches is read only twice a second.
func (f *freshness) awaitUpToDate(ctx context.Context) {
	if !f.upToDate.Load() && f.confirm(ctx) == nil {
		f.upToDate.Store(f.interval.Load() == 0)
	}
}

func (f *freshness) watch(interval time.Duration) {
	f.interval.Store(int64(interval))
	f.upToDate.Store(false)
	if conn := f.conn.Load(); conn != nil {
		conn.Watch(interval)
	}
}
