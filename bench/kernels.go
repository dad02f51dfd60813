package main

import (
	"fmt"
	"math"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// kernels reports the rows that Go benchmarks measure.
func kernels(b *bench) []row {
	ingest := goBenchmark(b, "./relay/internal/frame", "BenchmarkIngest")
	text := goBenchmark(b, "./internal/codec/lossless", "BenchmarkText")
	fanOut := goBenchmark(b, "./relay", "BenchmarkFanOut")

	copying, ingesting := time.Duration(ingest("plain", "ns/op")), time.Duration(ingest("relay", "ns/op"))
	plainTime, relayTime := time.Duration(text("plain", "ns/op")), time.Duration(text("relay", "ns/op"))
	plainBytes, relayBytes := int64(text("plain", "bytes")), int64(text("relay", "bytes"))
	allocations := (fanOut("viewers=100", "allocs/op") - fanOut("viewers=1", "allocs/op")) / 99
	return []row{
		compare("Ingest and compare of a fully changed frame, against a plain copy", copying, ingesting, milliseconds).
			aim("at most 4x more", ingesting <= 4*copying),
		compare("Lossless encode of a screen of text on one core, against plain Go", plainTime, relayTime, milliseconds).
			aim("3x less", 3*relayTime <= plainTime),
		compare("… bytes", plainBytes, relayBytes, size).aim("no more", relayBytes <= plainBytes),
		row{measure: "Allocations for each further viewer of an update", relay: fmt.Sprintf("%.1f", math.Max(allocations, 0))}.
			aim("0", allocations < 0.05),
	}
}

// goBenchmark runs a benchmark three times on one core. The function that it
// returns gives a sub-benchmark's least figure in a unit.
func goBenchmark(b *bench, pkg, name string) func(sub, unit string) float64 {
	cmd := exec.Command("go", "test", "-run=^$", "-bench=^"+name+"$", "-benchmem", "-benchtime=500ms", "-count=3", "-cpu=1", pkg)
	cmd.Dir = rig.Root(b)
	output := rig.Output(b, cmd)
	return func(sub, unit string) float64 {
		least := math.Inf(1)
		for line := range strings.Lines(output) {
			fields := strings.Fields(line)
			if i := slices.Index(fields, unit); i > 0 && fields[0] == name+"/"+sub {
				figure, err := strconv.ParseFloat(fields[i-1], 64)
				rig.Check(b, err)
				least = min(least, figure)
			}
		}
		if math.IsInf(least, 1) {
			b.Fatalf("%v printed no %s for %s:\n%s", cmd, unit, sub, output)
		}
		return least
	}
}
