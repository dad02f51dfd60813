package main

import (
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// vitals are what the relay's metrics say of the process.
type vitals struct {
	resident, heapGoal      float64
	goroutines, descriptors float64
	series                  []string
}

var metricSample = regexp.MustCompile(`(?m)^([^#].*) (\S+)$`)

// idleVitals takes the lowest of several counts, since a scrape itself starts goroutines.
func (s *testbed) idleVitals() vitals {
	least := s.vitals()
	for range 10 {
		v := s.vitals()
		least.goroutines, least.descriptors = min(least.goroutines, v.goroutines), min(least.descriptors, v.descriptors)
	}
	return least
}

func (s *testbed) vitals() (v vitals) {
	text, err := s.call(http.MethodGet, "/metrics", s.metrics)
	rig.Check(s, err)
	wanted := map[string]*float64{
		"process_resident_memory_bytes": &v.resident, "go_memstats_next_gc_bytes": &v.heapGoal,
		"go_goroutines": &v.goroutines, "process_open_fds": &v.descriptors,
	}
	for _, sample := range metricSample.FindAllStringSubmatch(string(text), -1) {
		v.series = append(v.series, sample[1])
		if field := wanted[sample[1]]; field != nil {
			*field, err = strconv.ParseFloat(sample[2], 64)
			rig.Check(s, err)
			delete(wanted, sample[1])
		}
	}
	if len(wanted) > 0 {
		s.Fatalf("/metrics lacks some of %v", wanted)
	}
	return v
}

func mean(samples []vitals, of func(vitals) float64) (sum float64) {
	for _, v := range samples {
		sum += of(v)
	}
	return sum / float64(len(samples))
}

// returnsTo waits for the relay to be as it was before the crowd came.
func (s *testbed) returnsTo(idle vitals) {
	now := s.idleVitals()
	for deadline := time.Now().Add(rig.Patience); now.goroutines > idle.goroutines || now.descriptors > idle.descriptors; now = s.idleVitals() {
		if time.Sleep(100 * time.Millisecond); time.Now().After(deadline) {
			s.Logf("%s", s.relay.Get("/debug/pprof/goroutine?debug=1", s.metrics))
			break
		}
	}
	const target = "as at the start"
	s.check("… goroutines: start, end", target, now.goroutines <= idle.goroutines, "%.0f, %.0f", idle.goroutines, now.goroutines)
	s.check("… descriptors: start, end", target, now.descriptors <= idle.descriptors, "%.0f, %.0f", idle.descriptors, now.descriptors)
	added := slices.DeleteFunc(slices.Clone(now.series), func(name string) bool { return slices.Contains(idle.series, name) })
	s.check("… metric series: start, end", target, len(added) == 0, "%d, %d%s", len(idle.series), len(now.series), strings.Join(append([]string{""}, added...), " "))
}
