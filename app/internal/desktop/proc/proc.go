// Package proc finds and ends Linux processes that need not be our children.
package proc

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

// PollEvery is the pause between checks of something that cannot be waited for.
const PollEvery = 10 * time.Millisecond

// ID names one process for good: a pid alone is handed out again.
type ID struct {
	PID     int    `json:"pid"`
	Started string `json:"started"` // the boot, and the clock ticks since
}

// Find returns the process that has this pid now, or one that is not Alive.
func Find(pid int) ID {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return ID{}
	}
	id, _ := identify(process)
	return id
}

// identify also returns the parent's pid. A zombie counts as gone.
func identify(process procfs.Proc) (id ID, parent int) {
	stat, err := process.Stat()
	if err != nil || stat.State == "Z" {
		return ID{}, 0
	}
	return ID{stat.PID, started(stat)}, stat.PPID
}

func started(stat procfs.ProcStat) string { return fmt.Sprintf("%s+%d", bootID(), stat.Starttime) }

// Alive reports whether the process still runs.
func (id ID) Alive() bool { return id.PID > 0 && Find(id.PID) == id }

// Ended is stricter than not being Alive, which a process stops being with its first thread.
func (id ID) Ended() bool {
	stat := id.stat()
	return started(stat) != id.Started || stat.State == "Z" && stat.NumThreads <= 1
}

// Signal sends a signal unless the process has ended, and wakes the process if it is stopped.
func (id ID) Signal(signal syscall.Signal) {
	if id.Alive() && syscall.Kill(id.PID, signal) == nil {
		_ = syscall.Kill(id.PID, syscall.SIGCONT) // fails if the first signal ended it
	}
}

// Ask sends a signal and gives the process some time to end.
func (id ID) Ask(signal syscall.Signal, patience time.Duration) {
	id.Signal(signal)
	for deadline := time.Now().Add(patience); id.Alive() && time.Now().Before(deadline); {
		time.Sleep(PollEvery)
	}
}

var bootID = sync.OnceValue(func() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // the ticks alone will do
	return strings.TrimSpace(string(id))
})
