package main

import (
	"fmt"
)

// watched is a workload as one viewer got it.
type watched struct {
	outcome
	exact bool
}

func watch(s *stage) watched {
	s.join(1)
	return watched{s.play(), s.exactViewers() == 1}
}

// oneViewer measures a workload whose bytes should be fewer than the baseline's by a factor.
func oneViewer(workloadName string, factor int64) func(*bench) []row {
	return func(b *bench) []row {
		baseline, relayed := onBothRoutes(b, workloadName, watch)
		return append(byteRows(workloadName, factor, baseline, relayed), cpuRows(workloadName+", one viewer", baseline.outcome, relayed.outcome)...)
	}
}

// byteRows also compares the totals, because Xvnc refines too, and its share cannot be told apart.
func byteRows(name string, factor int64, baseline, relayed watched) []row {
	target := "no more"
	if factor > 1 {
		target = fmt.Sprintf("%dx less", factor)
	}
	sent := relayed.bytes - relayed.refinement
	return []row{
		compare("Bytes to a stock viewer, "+name, baseline.bytes, sent, size).aim(target, factor*sent <= baseline.bytes),
		{measure: "… and to refine to exact pixels", baseline: "counted above", relay: size(relayed.refinement)},
		compare("… both together", baseline.bytes, relayed.bytes, size),
		beside("… exact at the end", "%v", baseline.exact, relayed.exact).aim("true", relayed.exact),
	}
}

// cpuRows gives the CPU time first, then what explains it.
func cpuRows(name string, baseline, relayed outcome) []row {
	return []row{
		compare("CPU with Xvnc's, "+name, baseline.cpu(), relayed.cpu(), seconds),
		compare("… Xvnc's part", baseline.xvncCPU, relayed.xvncCPU, seconds),
		beside("… updates to the median viewer, refinement included", "%d", percentile(baseline.updates, 50), percentile(relayed.updates, 50)),
	}
}
