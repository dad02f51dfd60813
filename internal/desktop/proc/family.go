package proc

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const killPatience = 3 * time.Second

// Family is the processes whose environment has Variable=Value, and their descendants, except those that have
// another value. The caller is never one of them.
type Family struct{ Variable, Value string }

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
		switch id, parent := stat(pid); f.markOf(id) {
		case f.Value:
			members = append(members, id)
		case "":
			unmarkedChildren[parent] = append(unmarkedChildren[parent], id)
		}
	}
	for i := 0; i < len(members); i++ {
		members = append(members, unmarkedChildren[members[i].PID]...)
	}
	return slices.DeleteFunc(members, func(id ID) bool { return id.PID == os.Getpid() })
}

func (f Family) markOf(id ID) string {
	environment, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", id.PID))
	for pair := range strings.SplitSeq(string(environment), "\x00") {
		if value, ok := strings.CutPrefix(pair, f.Variable+"="); ok {
			return value
		}
	}
	return ""
}
