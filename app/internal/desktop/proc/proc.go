// Package proc finds and ends Linux processes that need not be our children.
package proc

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// PollEvery is the pause between looks at something that gives no notice.
const PollEvery = 10 * time.Millisecond

// ID names one process for good: a pid alone is handed out again.
type ID struct {
	PID     int    `json:"pid"`
	Started string `json:"started"` // the boot, and the clock ticks since
}

// Find returns the process that has this pid now, or one that is not Alive.
func Find(pid int) ID {
	id, _ := stat(pid)
	return id
}

// stat returns a process and its parent's pid; see proc_pid_stat(5). A zombie counts as gone.
func stat(pid int) (id ID, parent int) {
	line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(line[bytes.LastIndexByte(line, ')')+1:]))
	if len(fields) < 20 || fields[0] == "Z" {
		return ID{}, 0
	}
	parent, _ = strconv.Atoi(fields[1])
	return ID{pid, bootID() + "+" + fields[19]}, parent
}

// Alive reports whether the process still runs.
func (id ID) Alive() bool { return id.PID > 0 && Find(id.PID) == id }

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
