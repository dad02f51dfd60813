package screens

import (
	"cmp"
	"errors"

	"github.com/screenrelay/screenrelay/app/internal/screens/edge"
)

// findOrigin returns the relay that is the screen's source, or nil if the source is anything else.
func (s *Set) findOrigin(spec Spec) (*edge.Origin, error) {
	origin, err := edge.Find(spec.Source)
	if origin != nil && cmp.Or(spec.Recording, s.Recording).On {
		return nil, errors.New("an edge learns of a takeover too late to keep it out of a recording; record at the origin, and set `record: false` here")
	}
	return origin, err
}

// IsEdge reports whether the screen is another relay's, and so can only be watched here.
func (s *Screen) IsEdge() bool { return s.origin != nil }

func (s *Screen) followOrigin() {
	s.origin.Follow(s.served, func(news edge.News) {
		s.ReportOrigin(news.OriginReport)
		if shown := s.Help(); shown.Reason != news.Help.Reason || !shown.AskedAt.Equal(news.Help.AskedAt.Time) {
			s.help.set(Help{Reason: news.Help.Reason, AskedAt: news.Help.AskedAt.Time, Epoch: news.Lease.Epoch})
		}
	})
}
