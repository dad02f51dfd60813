package screens

import (
	"path/filepath"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/history/recording"
)

// startRecording keeps the screen's archive, if its settings ask for one.
func (s *Screen) startRecording(settings config.Recording) {
	if !settings.On {
		return
	}
	archive := &recording.Archive{
		Dir: filepath.Join(s.set.Dir.Screen(s.Name()), "recordings"), Limit: settings.Limit, Rate: settings.FPS, Log: s.Log,
	}
	series := promauto.With(s.set.Metrics.Registerer(s.Screen))
	series.NewGaugeFunc(prometheus.GaugeOpts{Name: "recording_bytes", Help: "The size of the screen's recordings."},
		func() float64 { return float64(archive.Bytes()) })
	series.NewGaugeFunc(prometheus.GaugeOpts{Name: "recording_failed", Help: "1 while an error, such as a full disk, has stopped the recording."},
		func() float64 {
			if archive.Failed() {
				return 1
			}
			return 0
		})
	s.workers.Go(func() { archive.Run(s.served, s.Screen) })
}
