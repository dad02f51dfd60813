package service

import (
	"errors"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/screenrelay/screenrelay/app/internal/desktop/host"
	"github.com/screenrelay/screenrelay/app/internal/series"
)

// counts are of the whole relay, so no customer's name stays in them.
type counts struct {
	created          prometheus.Observer
	refused, deleted func(reason string)
}

func (s *Service) measure(metrics series.Set) {
	metrics.Gauge("created_screens", "Screens that were created over HTTP and are not yet erased.", func() int64 {
		s.mu.Lock()
		defer s.mu.Unlock()
		return int64(len(s.tenants))
	})
	s.counts.created = promauto.With(metrics).NewHistogram(prometheus.HistogramOpts{
		Name: "screen_creation_seconds", Help: "How long it took to create a screen.", Buckets: []float64{0.5, 1, 1.5, 3, 10, 30},
	})
	s.counts.refused = metrics.Reasons("screen_creations_failed_total", "Screens that this host could not create.", host.CodeHostFull, host.CodeCannotIsolate, "other")
	s.counts.deleted = metrics.Reasons("screens_deleted_total", "Created screens that have been erased.", causeExpired, causeRequested)
}

// refusal counts a failure that is the host's, and not the caller's.
func (c counts) refusal(err error) {
	if refusal, ok := errors.AsType[*host.Refusal](err); ok {
		c.refused(refusal.Code)
	}
}
