package main

import (
	"os"
	"time"

	"github.com/prometheus/procfs"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// footprint is CPU time, and bytes of memory by proportional set size.
type footprint struct {
	cpu    time.Duration
	memory int64
}

func (u footprint) since(before footprint) footprint {
	return footprint{u.cpu - before.cpu, u.memory - before.memory}
}

// descendantsFootprint adds up all that runs below this process. Unlike a rig.Process's figures, it follows programs
// into sessions of their own, as desktops are.
func descendantsFootprint(tb rig.TB) (total footprint) {
	const clockTick = 10 * time.Millisecond
	all, err := procfs.AllProcs()
	rig.Check(tb, err)
	children := map[int][]procfs.Proc{}
	stats := map[int]procfs.ProcStat{}
	for _, process := range all {
		if stat, err := process.Stat(); err == nil { // or it has ended
			children[stat.PPID], stats[stat.PID] = append(children[stat.PPID], process), stat
		}
	}
	for queue := children[os.Getpid()]; len(queue) > 0; queue = append(queue[1:], children[queue[0].PID]...) {
		stat := stats[queue[0].PID]
		total.cpu += time.Duration(int(stat.UTime+stat.STime)+stat.CUTime+stat.CSTime) * clockTick
		if rollup, err := queue[0].ProcSMapsRollup(); err == nil {
			total.memory += int64(rollup.Pss)
		}
	}
	return total
}
