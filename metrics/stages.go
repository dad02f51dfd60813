package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/screenrelay/screenrelay/relay"
)

var stages = map[relay.Stage]struct{ name, help string }{
	relay.StageIngest:          {"ingest_duration_seconds", "From an update's first pixel being read to its frame being ready."},
	relay.StageEncode:          {"encode_duration_seconds", "Planning and encoding one patch, for all viewers who share it."},
	relay.StageLinkWait:        {"link_wait_seconds", "For each update sent, from its oldest change being read to the viewer's link having room for it."},
	relay.StageDelivery:        {"frame_delivery_seconds", "For each update sent, from its oldest change being read to the viewer acknowledging it."},
	relay.StageInputToFrame:    {"input_to_frame_seconds", "From a key or button press reaching the relay to the next changed frame."},
	relay.StageProbe:           {"probe_rtt_seconds", "From a probe being sent to the server to its answer."},
	relay.StageViewerRoundTrip: {"viewer_rtt_seconds", "From a message being sent to a viewer to its acknowledgement."},
}

// buckets span a keystroke's patch on loopback to a full screen on a poor link.
var buckets = []float64{.0001, .00025, .0005, .001, .0025, .005, .01, .025, .05, .1, .15, .25, .35, .5, .75, 1, 1.5, 2.5, 5, 10}

// stageTimes is one screen's histograms, and its relay.Observer.
type stageTimes map[relay.Stage]prometheus.Histogram

func newStageTimes(screen string) stageTimes {
	times := stageTimes{}
	for stage, series := range stages {
		times[stage] = prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: prefix + series.name, Help: series.help, Buckets: buckets, ConstLabels: prometheus.Labels{"screen": screen},
		})
	}
	return times
}

func (t stageTimes) Observe(stage relay.Stage, took time.Duration) {
	if histogram, ok := t[stage]; ok {
		histogram.Observe(took.Seconds())
	}
}
