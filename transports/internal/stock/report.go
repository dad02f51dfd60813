package stock

import (
	"time"

	"github.com/screenrelay/screenrelay/internal/picture"
)

// A proofRequest is an edge's newest request for proof that its picture is current.
type proofRequest struct {
	clock      time.Duration // the edge's, when it asked
	receivedAt time.Time
}

// noteProofRequest has the screen probed if the payload of an RFB fence is an edge's timestamp.
func (s *session) noteProofRequest(payload []byte) {
	if clock, ok := picture.ParseStamp(payload); ok && s.can.relay {
		s.proofRequest.Store(&proofRequest{clock, s.feed.Prove()})
		s.feed.Wake() // the proof may have come already
	}
}

// reportLocked sends an edge each newer proof until its request is met, behind the pixels that the proof is about. The request's
// time in transit counts as age, so the edge never takes its picture for fresher than it is.
func (s *session) reportLocked() error {
	d := s.proofRequest.Load()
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
