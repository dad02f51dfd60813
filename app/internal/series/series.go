// Package series lets each room of the application declare its own Prometheus series in one line.
package series

import (
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// A Set is one screen's series. Their names get the prefix screenrelay_, and they go when the screen does.
type Set struct{ prometheus.Registerer }

// Gauge adds a gauge, which is read at each scrape.
func (s Set) Gauge(name, help string, read func() int64) {
	promauto.With(s).NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(read()) })
}

// Flag adds a gauge that is 1 or 0.
func (s Set) Flag(name, help string, read func() bool) {
	s.Gauge(name, help, func() int64 { return map[bool]int64{true: 1}[read()] })
}

// Counter adds a counter.
func (s Set) Counter(name, help string) prometheus.Counter {
	return promauto.With(s).NewCounter(prometheus.CounterOpts{Name: name, Help: help})
}

// Reasons adds a counter with the label "reason", and returns how to count one. The last reason stands for any that is not listed.
func (s Set) Reasons(name, help string, reasons ...string) (count func(reason string)) {
	counters := promauto.With(s).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{"reason"})
	for _, reason := range reasons {
		counters.WithLabelValues(reason) // so that it is scraped as 0
	}
	return func(reason string) {
		if !slices.Contains(reasons, reason) {
			reason = reasons[len(reasons)-1]
		}
		counters.WithLabelValues(reason).Inc()
	}
}
