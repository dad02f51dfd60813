package proc

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"syscall"
	"time"
)

const killPatience = 3 * time.Second

// markBits is the random part of a mark. The bit above it is set, which no limit that is meant as one has.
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
	entries, _ := os.ReadDir("/proc") // without it, no process was ever recorded either
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		id, parent := stat(pid)
		switch mark := markOf(pid); {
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
