package proc

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

const killPatience = 3 * time.Second

// markBits is how many bits of a mark are random. The next is set, so that no real limit looks like a mark.
const markBits = 61

// Family is Root, the processes that bear Mark, and their descendants, except those that bear another mark.
// The caller is never one of them. The zero Family is empty.
type Family struct {
	Root ID     `json:"root"`
	Mark uint64 `json:"mark"`
}

// NewFamily makes this process the root of a family.
func NewFamily() Family {
	f := Family{Root: Find(os.Getpid()), Mark: 1<<markBits | rand.Uint64N(1<<markBits)}
	f.Join()
	return f
}

// End asks the family to end, kills what is left of it after grace, and returns once all are gone.
func (f Family) End(grace time.Duration) error {
	members := map[ID]bool{} // kept, because a process with no mark loses its parent on the way
	for began := time.Now(); ; time.Sleep(PollEvery) {
		for _, id := range f.Members() {
			if !members[id] {
				members[id] = true
				id.Signal(syscall.SIGTERM)
			}
		}
		maps.DeleteFunc(members, func(id ID, _ bool) bool { return !id.Alive() })
		switch waited := time.Since(began); {
		case len(members) == 0:
			return nil
		case waited > grace+killPatience:
			return fmt.Errorf("cannot end the processes %v, which may belong to another user", pids(members))
		case waited > grace:
			for id := range members {
				id.Signal(syscall.SIGKILL)
			}
		}
	}
}

func pids(ids map[ID]bool) (sorted []int) {
	for id := range ids {
		sorted = append(sorted, id.PID)
	}
	slices.Sort(sorted)
	return sorted
}

// Members returns the family as it is now.
func (f Family) Members() []ID {
	var members []ID
	unmarkedChildren := map[int][]ID{}
	all, _ := procfs.AllProcs() // without /proc, no process was ever recorded either
	for _, process := range all {
		id, parent := identify(process)
		switch mark := markOf(process.PID); {
		case id.PID == 0: // it has ended
		case id == f.Root || mark != 0 && mark == f.Mark:
			members = append(members, id)
		case mark == 0:
			unmarkedChildren[parent] = append(unmarkedChildren[parent], id)
		}
	}
	for i := 0; i < len(members); i++ {
		members = append(members, unmarkedChildren[members[i].PID]...)
	}
	return slices.DeleteFunc(members, func(id ID) bool { return id.PID == os.Getpid() })
}

// A process's mark is its soft RLIMIT_LOCKS, which Linux has not enforced since 2.4.25. Unlike a variable, a session
// or a parent, it is passed on through env -i, setsid and daemonizing, and unlike a cgroup it needs no privilege.

// Join makes this process, and all that it starts from now on, members of the family.
func (f Family) Join() {
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_LOCKS, &limit) == nil {
		limit.Cur = f.Mark
		_ = unix.Setrlimit(unix.RLIMIT_LOCKS, &limit) // under a hard limit, descent from Root must do
	}
}

// markOf returns 0 for a process without a mark, or another user's.
func markOf(pid int) uint64 {
	var limit unix.Rlimit
	if unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit) != nil || limit.Cur>>markBits != 1 {
		return 0
	}
	return limit.Cur
}
