package relay

import (
	"errors"
	"fmt"
	"time"
)

var errNoReport = errors.New("the origin has not yet said whether its screen is live")

// An OriginReport is what another relay, the origin, says of its screen beside RFB, which carries none of it.
type OriginReport struct {
	Lease       Lease
	Freshness   Freshness
	ConfirmedAt time.Time // read only if the screen is not live, and if set
	Err         error     // why it is not live
}

// edge is the two halves of an edge's freshness. The screen's lock guards it.
type edge struct {
	origin  OriginReport
	link    Freshness // of the connection to the origin
	linkErr error
}

func newEdge() *edge {
	return &edge{origin: OriginReport{Freshness: Stale, Err: errNoReport}, link: Offline}
}

// ReportOrigin tells a screen opened with [Config.Edge] what its origin says, which stands until the next call.
// A caller that stops hearing from the origin must report it as [Stale]. Other screens ignore the call.
func (s *Screen) ReportOrigin(report OriginReport) {
	if s.edge == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.edge.origin = report
	if report.Lease != s.state.Lease {
		s.showLeaseLocked(report.Lease)
	}
	// The origin went on answering probes until it noticed.
	if at := report.ConfirmedAt; report.Freshness != Live && !at.IsZero() && at.Before(s.state.ConfirmedAt) {
		s.state.ConfirmedAt = at
	}
	s.setFreshnessLocked(s.edge.link, s.edge.linkErr)
}

// judge notes how the connection fares, and returns how the screen does. A nil edge has only its connection.
func (e *edge) judge(link Freshness, cause error) (Freshness, error) {
	if e == nil {
		return link, cause
	}
	if e.link, e.linkErr = link, cause; link != Live {
		return link, cause
	}
	return e.origin.Freshness, e.origin.Err
}

func (e *edge) doubts() bool { return e != nil && e.origin.Freshness != Live }

// originLive returns an error if an answered probe proves only that the origin is there.
func (s *Screen) originLive() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.edge.doubts() {
		return fmt.Errorf("%w: it is %s at the origin", ErrUnreachable, s.edge.origin.Freshness)
	}
	return nil
}
