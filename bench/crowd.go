package main

import (
	"fmt"
	"slices"

	"github.com/screenrelay/screenrelay/internal/rig/workload"
)

func hundredViewers(b *bench) []row {
	const viewers = 100
	type result struct {
		outcome
		memory, peak int64
		exact        int
	}
	baseline, relayed := onBothRoutes(b, workload.Browsing, func(s *testbed) result {
		if s.relay == nil {
			s.archive = nil // Xvnc sends each viewer different bytes, and is not exact for one
		}
		s.join(viewers)
		r := result{outcome: s.play(), memory: s.xvnc.Memory(s) + s.bridge.Memory(s)}
		if s.relay != nil {
			r.peak, r.exact = s.relay.PeakMemory(s), s.exactViewers()
		}
		return r
	})
	rows := cpuRows("browsing, 100 viewers", baseline.outcome, relayed.outcome)
	rows[0] = rows[0].aim("10x less", 10*relayed.cpu() <= baseline.cpu())
	return append(rows,
		exactRow(relayed.exact, viewers),
		compare("Memory with Xvnc's, 100 viewers, at the end", baseline.memory, relayed.memory, size),
		row{measure: "… the relay alone, at its peak", relay: size(relayed.peak)}.aim("under 80 MB", relayed.peak < 80*MB),
	)
}

func thousandViewers(b *bench) []row {
	const viewers = 1000
	s := b.newTestbed(viaRelay, workload.Browsing)
	s.join(viewers)
	o := s.play()
	cores := o.bridgeCPU.Seconds() / o.ended.Sub(o.began).Seconds()
	return []row{
		row{measure: "The relay's CPU, browsing, 1,000 viewers", relay: fmt.Sprintf("%.2f cores", cores)}.aim("under 1 core", cores < 1),
		{measure: "… updates delivered: median viewer, fewest", relay: fmt.Sprintf("%d, %d", percentile(o.updates, 50), slices.Min(o.updates))},
		{measure: "… the relay's memory, at its peak", relay: size(s.relay.PeakMemory(s))},
		exactRow(s.exactViewers(), viewers),
	}
}

func exactRow(exact, viewers int) row {
	return row{measure: "… viewers exact at the end", relay: fmt.Sprint(exact)}.aim("all", exact == viewers)
}

func idleViewers(b *bench) []row {
	baseline, relayed := onBothRoutes(b, workload.Terminal, func(s *testbed) int64 {
		further := 900
		if s.relay == nil {
			further = 50 // each is a process of websockify's
		}
		s.archive = nil
		s.join(10)
		before := s.xvnc.Memory(s) + s.bridge.Memory(s)
		s.join(further)
		return (s.xvnc.Memory(s) + s.bridge.Memory(s) - before) / int64(further)
	})
	return []row{compare("Memory for each further idle viewer", baseline, relayed, size).aim("at most 100 kB", relayed <= 100*kB)}
}
