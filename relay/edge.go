package relay

import "fmt"

// An OriginReport is what another relay, the origin, says of its screen beside RFB, which carries only the picture and its age.
type OriginReport struct {
	Lease     Lease
	Freshness Freshness
	Err       error // why it is not live
}

// edge is what an edge's freshness depends on: what its origin says, and how its connection fares. The lock of freshness guards it.
type edge struct {
	origin  OriginReport
	link    Freshness // of the connection to the origin
	linkErr error
}

func newEdge(config Config) *edge {
	if !config.Edge {
		return nil
	}
	return &edge{origin: OriginReport{Freshness: Offline}, link: Offline}
}

// ReportOrigin tells a screen opened with [Config.Edge] what its origin says, which stands until the next call.
// Until the first, the screen is [Offline]. A caller that stops hearing from the origin must report it as [Stale]. Other screens ignore the call.
func (s *Screen) ReportOrigin(report OriginReport) {
	if s.config.Edge {
		s.control.mirror(report.Lease) // first, so that any curtain is drawn before the screen goes live
		s.freshness.hearOrigin(report)
	}
}

func (f *freshness) hearOrigin(report OriginReport) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.edge.origin = report
	f.judgeLocked(f.edge.link, f.edge.linkErr)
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
