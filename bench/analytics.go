package main

import (
	"fmt"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig/workload"
)

// analyticsCost compares the time that the relay spends analysing with all of its CPU time. The first is
// read off the wall clock, so any wait for a core counts against it.
func analyticsCost(b *bench) []row {
	s := b.newTestbed(viaRelay, workload.Browsing)
	spent := func() time.Duration {
		return time.Duration(s.relay.counter("analytics_seconds_total") * float64(time.Second))
	}
	s.join(1)
	before := spent()
	whole := s.play().bridgeCPU
	part := spent() - before
	return []row{row{
		measure: "Analytics within the relay's CPU, browsing, one viewer", relay: milliseconds(part) + " of " + seconds(whole),
		comparison: fmt.Sprintf("%.1f%%", 100*part.Seconds()/whole.Seconds()),
	}.aim("under 5%", 20*part < whole)}
}
