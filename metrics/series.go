package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/screenrelay/screenrelay/relay"
)

const prefix = "screenrelay_"

var (
	viewers = gauge("viewers", "Viewers connected.")
	up      = gauge("screen_up", "1 while the relay is connected to the screen's server.")
	stale   = gauge("screen_stale", "1 while the picture is not live: the server is silent or not connected.")
	human   = gauge("human_in_control", "1 while the bot is locked out.")
	present = gauge("lease_holder_connected", "1 while the human in control is connected to this relay.")
	epoch   = gauge("lease_epoch", "The lease's epoch, which rises at every change of control.")
	memory  = gauge("memory_bytes", "Memory held, by pool.", "pool")

	leaseChanges = counter("lease_changes_total", "Changes of control, by kind.", "kind")
	humanTime    = counter("human_control_seconds_total", "Time for which the bot has been locked out.")

	dials           = counter("upstream_dials_total", "Attempts to connect to the screen's server.")
	frames          = counter("frames_total", "Frames in which a pixel really changed.")
	updates         = counter("updates_total", "Patches sent, over all viewers.")
	skippedFrames   = counter("skipped_frames_total", "Frames that a viewer was never sent, because a newer one was there.")
	sentBytes       = counter("sent_bytes_total", "Bytes sent to viewers, by transport.", "transport")
	pictureBytes    = counter("picture_bytes_total", "Picture bytes sent to viewers, by codec.", "codec")
	refinementBytes = counter("refinement_bytes_total", "Picture bytes that only made lossy pixels sharper.")
	cacheHits       = counter("cache_hits_total", "Lookups that spared encoding again, by cache.", "cache")
	cacheMisses     = counter("cache_misses_total", "Lookups that led to encoding, by cache.", "cache")
)

// scrape sends the series of one screen.
type scrape struct {
	out    chan<- prometheus.Metric
	screen string
}

func (s scrape) state(state relay.State) {
	s.send(viewers, float64(state.Viewers))
	s.send(up, oneIf(state.Freshness != relay.Offline))
	s.send(stale, oneIf(state.Freshness != relay.Live))
	s.send(human, oneIf(state.Lease.Human))
	s.send(epoch, float64(state.Lease.Epoch))
}

func (s scrape) stats(stats relay.Stats) {
	if !stats.Edge {
		s.send(present, oneIf(stats.HolderConnected))
	}
	s.send(humanTime, stats.HumanTime.Seconds())
	sendEach(s, leaseChanges, stats.LeaseChanges)
	s.send(dials, float64(stats.Dials))
	s.send(frames, float64(stats.Frames))
	s.send(updates, float64(stats.Updates))
	s.send(skippedFrames, float64(stats.SkippedFrames))
	s.send(refinementBytes, float64(stats.RefinementBytes))
	sendEach(s, sentBytes, stats.TransportBytes)
	sendEach(s, pictureBytes, stats.CodecBytes)
	sendEach(s, cacheHits, stats.CacheHits)
	sendEach(s, cacheMisses, stats.CacheMisses)
	sendEach(s, memory, stats.MemoryBytes)
}

type family struct {
	desc *prometheus.Desc
	kind prometheus.ValueType
}

func gauge(name, help string, labels ...string) family {
	return family{prometheus.NewDesc(prefix+name, help, append(labels, "screen"), nil), prometheus.GaugeValue}
}

func counter(name, help string, labels ...string) family {
	return family{gauge(name, help, labels...).desc, prometheus.CounterValue}
}

func (s scrape) send(f family, value float64, labels ...string) {
	metric, err := prometheus.NewConstMetric(f.desc, f.kind, value, append(labels, s.screen)...)
	if err != nil {
		metric = prometheus.NewInvalidMetric(f.desc, err)
	}
	s.out <- metric
}

func sendEach[N int | uint64](s scrape, f family, byLabel map[string]N) {
	for label, value := range byLabel {
		s.send(f, float64(value), label)
	}
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
