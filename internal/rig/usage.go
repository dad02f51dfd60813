package rig

import (
	"time"

	"github.com/prometheus/procfs"
)

// clockTick is the unit of the times in /proc/PID/stat, the same on every Linux.
const clockTick = 10 * time.Millisecond

// CPU returns the user and system time that the process and its descendants have used.
func (p *Process) CPU(tb TB) time.Duration {
	tb.Helper()
	var ticks int
	for _, stat := range p.group(tb) {
		ticks += int(stat.UTime+stat.STime) + stat.CUTime + stat.CSTime
	}
	return time.Duration(ticks) * clockTick
}

// Memory returns the resident bytes of the process and its descendants. It is
// their proportional set size, so that pages shared after a fork count once.
func (p *Process) Memory(tb TB) int64 {
	tb.Helper()
	var total int64
	for proc := range p.group(tb) {
		if rollup, err := proc.ProcSMapsRollup(); err == nil {
			total += int64(rollup.Pss)
		}
	}
	return total
}

// PeakMemory returns the most bytes that the process itself has had resident.
func (p *Process) PeakMemory(tb TB) int64 {
	tb.Helper()
	proc, err := procfs.NewProc(p.PID())
	Check(tb, err)
	status, err := proc.NewStatus()
	Check(tb, err)
	return int64(status.VmHWM)
}

// group lists the members of the process group, but for any that end meanwhile.
func (p *Process) group(tb TB) map[*procfs.Proc]procfs.ProcStat {
	tb.Helper()
	all, err := procfs.AllProcs()
	Check(tb, err)
	members := map[*procfs.Proc]procfs.ProcStat{}
	for _, proc := range all {
		if stat, err := proc.Stat(); err == nil && stat.PGRP == p.PID() {
			members[&proc] = stat
		}
	}
	return members
}
