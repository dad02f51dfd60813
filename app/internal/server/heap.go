package server

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// minHeadroom is how much may be allocated between two collections. By default it is as much as is live, which for one
// screen is three frames of a scroll.
const minHeadroom = 20 << 20

// paceCollector gives a small heap more room, and leaves a large one as Go would. GOGC overrides it.
var paceCollector = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" {
		repace(100)
	}
})

// repace sets the collector's percentage for the present heap, and has itself called after the next collection.
func repace(was int) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent := gcPercent(live[0].Value.Uint64())
	if percent != was {
		debug.SetGCPercent(percent)
	}
	runtime.AddCleanup(new(*byte), repace, percent)
}

// gcPercent moves in coarse steps, since each change stops the world.
func gcPercent(live uint64) int {
	const step, most = 50, 200
	return int(min(max((100*minHeadroom/max(live, 1)+step/2)/step*step, 100), most))
}
