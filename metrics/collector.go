// Package metrics reports screens to Prometheus. Every series begins with
// screenrelay_ and is labelled by screen, never by viewer.
package metrics

import (
	"cmp"
	"fmt"
	"maps"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/screenrelay/screenrelay/relay"
)

// A Collector is a [prometheus.Collector] over the screens opened through it.
// It is safe for concurrent use.
type Collector struct {
	mu      sync.Mutex
	screens map[*relay.Screen]screenSeries
}

// screenSeries is what the collector keeps for a screen, beyond what the screen itself reports.
type screenSeries struct {
	times stageTimes
	added *prometheus.Registry
}

// NewCollector returns a collector without screens.
func NewCollector() *Collector {
	return &Collector{screens: map[*relay.Screen]screenSeries{}}
}

// Open is [relay.Open] for a screen that the collector reports until Remove.
// Its name must differ from the others'. It replaces config's Observer.
func (c *Collector) Open(config relay.Config) (*relay.Screen, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for screen := range c.screens {
		if screen.Name() == config.Name {
			return nil, fmt.Errorf("metrics: there is already a screen named %q", config.Name)
		}
	}
	times := newStageTimes(config.Name)
	config.Observer = times
	screen, err := relay.Open(config)
	if err == nil {
		c.screens[screen] = screenSeries{times, prometheus.NewRegistry()}
	}
	return screen, err
}

// Registerer takes further series of a screen. It prefixes their names with screenrelay_, labels
// them with the screen, and drops them at Remove. For a screen that is not reported, they go nowhere.
func (c *Collector) Registerer(screen *relay.Screen) prometheus.Registerer {
	c.mu.Lock()
	defer c.mu.Unlock()
	added := cmp.Or(c.screens[screen].added, prometheus.NewRegistry())
	return prometheus.WrapRegistererWithPrefix(prefix, prometheus.WrapRegistererWith(prometheus.Labels{"screen": screen.Name()}, added))
}

// Remove drops all of a screen's series. It does not close the screen.
func (c *Collector) Remove(screen *relay.Screen) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.screens, screen)
}

// Describe sends nothing, which makes this an unchecked collector: its series
// come and go with the screens.
func (c *Collector) Describe(chan<- *prometheus.Desc) {}

// Collect sends every screen's present series.
func (c *Collector) Collect(out chan<- prometheus.Metric) {
	c.mu.Lock()
	screens := maps.Clone(c.screens)
	c.mu.Unlock()
	for screen, series := range screens {
		scrape := scrape{out, screen.Name()}
		scrape.state(screen.State())
		stats := screen.Stats()
		scrape.stats(stats)
		if !stats.Edge { // which analyses nothing, and would pass for never idle
			scrape.activity(screen.Analytics().Summary())
		}
		for _, histogram := range series.times {
			out <- histogram
		}
		series.added.Collect(out)
	}
}
