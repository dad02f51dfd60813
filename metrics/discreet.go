package metrics

import (
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// discreetEvery is too long a time to tell one key from the next.
const discreetEvery = 30 * time.Second

// Discreet returns a collector that, while a human holds any of c's screens, reads process only twice a minute.
// It is for series of the whole process, such as its allocations and its traffic, which each key moves.
func (c *Collector) Discreet(process prometheus.Collector) prometheus.Collector {
	return &discreet{Collector: process, screens: c}
}

type discreet struct {
	prometheus.Collector
	screens *Collector

	mu     sync.Mutex
	last   []prometheus.Metric
	readAt time.Time
}

func (d *discreet) Collect(out chan<- prometheus.Metric) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if time.Since(d.readAt) >= discreetEvery || !d.screens.anyHeld() {
		read := make(chan prometheus.Metric)
		go func() {
			defer close(read)
			d.Collector.Collect(read)
		}()
		d.last, d.readAt = nil, time.Now()
		for metric := range read {
			d.last = append(d.last, metric)
		}
	}
	for _, metric := range d.last {
		out <- metric
	}
}

func (c *Collector) anyHeld() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for screen := range c.screens {
		if screen.State().Lease.Human {
			return true
		}
	}
	return false
}
