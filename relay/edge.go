package relay

import "fmt"

// An OriginReport is what another relay, the origin, says of its screen beside RFB, which carries only the picture and its age.
type OriginReport struct {
	Lease     Lease
	Freshness Freshness
	Err       error // why it is not live
}

// edge is the two halves of an edge's freshness. The screen's lock guards it.
type edge struct {
	origin  OriginReport
	link    Freshness // of the connection to the origin
	linkErr error
}

func newEdge() *edge {
	return &edge{origin: OriginReport{Freshness: Offline}, link: Offline}
}

// ReportOrigin tells a screen opened with [Config.Edge] what its origin says, which stands until the next call.
// Until the first, the screen is [Offline]. A caller that stops hearing from the origin must report it as [Stale]. Other screens ignore the call.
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
	s.setFreshnessLocked(s.edge.link, s.edge.linkErr)
}

// judge notes how the connection fares, and returns how the screen does. A nil edge has only its connection.
func (e *edge) judge(link Freshness, cause error) (Freshness, error) {
	if e == nil {
		return link, cause
	}
	// An origin that is not live makes the connection stale too, and knows why.
	if e.link, e.linkErr = link, cause; link == Live || cause == nil && e.origin.Err != nil {
		return e.origin.Freshness, e.origin.Err
	}
	return link, cause
}

// originErr returns an error if the origin has said that its screen is not live, or has fallen silent.
func (e *edge) originErr() error {
	if e == nil || e.origin.Err == nil {
		return nil
	}
	return fmt.Errorf("%w: it is %s at the origin", ErrUnreachable, e.origin.Freshness)
}

// linkLocked returns how the connection fares, whatever an origin says.
func (s *Screen) linkLocked() Freshness {
	if s.edge != nil {
		return s.edge.link
	}
	return s.state.Freshness
}
