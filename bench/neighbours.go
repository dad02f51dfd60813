package main

import (
	"fmt"
	"math"
	"time"

	"github.com/screenrelay/screenrelay/bench/internal/load"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/link"
	"github.com/screenrelay/screenrelay/internal/rig/workload"
)

func poorNeighbours(b *bench) []row {
	samples := delays(4, b.testbedWithNeighbours(0), b.testbedWithNeighbours(10))
	at := func(measure string, p int) (row, float64) {
		alone, beside := percentile(samples[0], p), percentile(samples[1], p)
		change := 100 * (beside.Seconds()/alone.Seconds() - 1)
		return row{measure: measure, relay: milliseconds(alone) + " to " + milliseconds(beside), comparison: fmt.Sprintf("%+.1f%%", change)}, change
	}
	p95, change := at("p95 delay of a fast viewer of a terminal, when ten join on poor links", 95)
	median, _ := at("… median", 50)
	return []row{p95.aim("moves by under 10%", math.Abs(change) < 10), median}
}

// testbedWithNeighbours has one viewer on loopback, and others, which it does not list, each on a poor link.
func (b *bench) testbedWithNeighbours(count int) *testbed {
	s := &testbed{Scope: rig.NewScope(b)}
	s.xvnc, s.script = startDesktop(s, workload.Terminal)
	hub := link.NewHub(s)
	s.relay = startRelayIn(s, hub, s.xvnc)
	s.source = s.relay.RFBURL(screenName, s.relay.Token("watch"))
	var neighbours []*load.Viewer
	for i := range count {
		hub.Attach(s, link.Poor, b.seed+uint64(i)).Do(func() { neighbours = append(neighbours, s.connect(s.source)) })
	}
	hub.Do(func() { s.join(1) })
	for _, v := range neighbours {
		rig.Eventually(s, "a first picture", func() bool { return len(v.Updates(time.Time{})) > 0 })
	}
	return s
}
