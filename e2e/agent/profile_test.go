package agent_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/prometheus/procfs"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// browserProfile is the user data directory of a Chromium that the relay starts.
type browserProfile string

// pid reads the browser's own lock, a link to HOST-PID. It is 0 if there is none.
func (p browserProfile) pid() int {
	lock, _ := os.Readlink(filepath.Join(string(p), "SingletonLock"))
	pid, _ := strconv.Atoi(lock[strings.LastIndexByte(lock, '-')+1:])
	return pid
}

func (p browserProfile) quitAfter(t *testing.T) {
	t.Cleanup(func() { end(t, p.pid(), syscall.SIGINT) })
}

// end signals a process that is not our child, and waits until it is gone.
func end(t *testing.T, pid int, signal syscall.Signal) {
	if pid > 0 && syscall.Kill(pid, signal) == nil {
		rig.Eventually(t, "the process to end", func() bool { stat := statOf(pid); return stat.PID == 0 || stat.State == "Z" })
	}
}

func statOf(pid int) (stat procfs.ProcStat) {
	if process, err := procfs.NewProc(pid); err == nil {
		stat, _ = process.Stat()
	}
	return stat
}
