// Package memory says how much memory a new program could use.
package memory

import (
	"math"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"
)

// Unknown is what Free and Limit return when they can read no figure.
const Unknown = math.MaxInt64

// hierarchy names the files of one version of cgroups.
type hierarchy struct{ mount, limit, usage, reclaimable string }

var (
	version1 = hierarchy{"sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"}
	version2 = hierarchy{"sys/fs/cgroup", "memory.max", "memory.current", "inactive_file"}
)

// Free returns the bytes available on this machine, or the room left in this process's cgroup or one above it,
// whichever is least.
func Free() int64 { return measure("/").free }

// Limit returns this machine's memory in bytes, or the limit of this process's cgroup or one above it, whichever is least.
func Limit() int64 { return measure("/").limit }

type figures struct{ free, limit int64 }

func measure(root string) figures {
	f := figures{Unknown, Unknown}
	proc, err := procfs.NewFS(path.Join(root, "proc"))
	if err != nil {
		return f
	}
	if info, err := proc.Meminfo(); err == nil && info.MemAvailableBytes != nil && info.MemTotalBytes != nil {
		f = figures{int64(*info.MemAvailableBytes), int64(*info.MemTotalBytes)}
	}
	var groups []procfs.Cgroup
	if self, err := proc.Self(); err == nil {
		groups, _ = self.Cgroups() // a kernel may have none
	}
	for _, group := range groups {
		if len(group.Controllers) == 0 {
			version2.tighten(&f, root, group.Path)
		} else if slices.Contains(group.Controllers, "memory") {
			version1.tighten(&f, root, group.Path)
		}
	}
	return f
}

// tighten goes all the way up, which also finds a container's own group, mounted at the top under another name.
func (h hierarchy) tighten(f *figures, root, group string) {
	for group = path.Clean("/" + group); ; group = path.Dir(group) {
		dir := path.Join(root, h.mount, group)
		limit, limited := number(path.Join(dir, h.limit), "")
		usage, known := number(path.Join(dir, h.usage), "")
		if limited && known {
			reclaimable, _ := number(path.Join(dir, "memory.stat"), h.reclaimable+" ")
			f.free, f.limit = min(f.free, max(0, limit-max(0, usage-reclaimable))), min(f.limit, limit)
		}
		if group == "/" {
			return
		}
	}
}

// number reads the figure on a cgroup file's first line that starts with label.
func number(file, label string) (int64, bool) {
	text, _ := os.ReadFile(file)
	for line := range strings.Lines(string(text)) {
		if rest, ok := strings.CutPrefix(line, label); ok {
			n, err := strconv.ParseInt(strings.TrimSpace(rest), 10, 64)
			return n, err == nil
		}
	}
	return 0, false
}

// Share returns the bytes that a process takes, with its part of the pages that it shares.
func Share(pid int) int64 {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return 0
	}
	if maps, err := process.ProcSMapsRollup(); err == nil {
		return int64(maps.Pss)
	}
	status, _ := process.NewStatus() // a sandboxed renderer tells no more than this
	return int64(status.RssAnon)
}
