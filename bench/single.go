package main

import (
	"fmt"
	"slices"

	"github.com/screenrelay/screenrelay/bench/internal/load"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/rfb"
)

// watched is a workload as one viewer got it.
type watched struct {
	outcome
	exact bool
	news  int // updates that did more than refine
}

func watch(s *testbed) watched {
	s.join(1)
	w := watched{outcome: s.play(), exact: s.exactViewers() == 1}
	var last []uint32
	_, err := s.viewers[0].Replay(func(update load.Update, picture *rfb.Picture) {
		if update.At.After(w.began) && !slices.EqualFunc(last, picture.Pix, looksAlike) {
			w.news++
		}
		last = append(last[:0], picture.Pix...)
	})
	rig.Check(s, err)
	return w
}

// looksAlike allows for more than JPEG's error.
func looksAlike(a, b uint32) bool {
	green := int(a>>8&0xFF) - int(b>>8&0xFF)
	return max(green, -green) <= 64
}

// oneViewer measures a workload whose bytes should be fewer than the baseline's by a factor.
func oneViewer(workloadName string, factor int64) func(*bench) []row {
	return func(b *bench) []row {
		baseline, relayed := onBothRoutes(b, workloadName, watch)
		return slices.Concat(
			byteRows(workloadName, factor, baseline, relayed),
			cpuRows(workloadName+", one viewer", baseline.outcome, relayed.outcome),
			[]row{beside("… those that showed something new", "%d", baseline.news, relayed.news)},
		)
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
