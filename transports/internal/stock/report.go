package stock

import (
	"time"

	"github.com/screenrelay/screenrelay/internal/picture"
)

// A demand is an edge's newest request for proof that its picture is current.
type demand struct {
	clock      time.Duration // the edge's, when it asked
	receivedAt time.Time
}

// noteDemand takes the payload of a fence, and has the screen probed if that is an edge's stamp.
func (s *session) noteDemand(payload []byte) {
	if clock, ok := picture.ParseStamp(payload); ok && s.can.relay {
		s.demand.Store(&demand{clock, s.feed.Prove()})
		s.feed.Wake() // the proof may have come already
	}
}

// reportLocked tells an edge of any progress towards its demand. The report follows the pixels that it speaks of.
// The demand's time on the way counts against the picture, so the edge can only take that for older than it is.
func (s *session) reportLocked() error {
	d := s.demand.Load()
	if d == nil || !s.reportedAt.Before(d.receivedAt) {
		return nil
	}
	provedAt := s.feed.ProvedAt()
	if !provedAt.After(s.reportedAt) {
		return nil
	}
	s.reportedAt = provedAt
	return s.writeLocked(picture.AppendReport(nil, d.clock+provedAt.Sub(d.receivedAt)))
}
