package main

import "path/filepath"

// replayed measures a recording, in place of a workload.
func replayed(path string) measure {
	return measure{name: "replay", run: func(b *bench) []row {
		baseline, relayed := onBothRoutes(b, path, watch)
		name := filepath.Base(path)
		return append(byteRows(name, 1, baseline, relayed), cpuRows(name+", one viewer", baseline.outcome, relayed.outcome)...)
	}}
}
