// Package memory says how much memory a new program could use.
package memory

import (
	"io/fs"
	"math"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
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
func Free() int64 { return measure(os.DirFS("/")).free }

// Limit returns this machine's memory in bytes, or the limit of this process's cgroup or one above it, whichever is least.
func Limit() int64 { return measure(os.DirFS("/")).limit }

type figures struct{ free, limit int64 }

func measure(root fs.FS) figures {
	f := figures{Unknown, Unknown}
	if kB, ok := number(root, "proc/meminfo", "MemAvailable:"); ok {
		f.free = kB << 10
	}
	if kB, ok := number(root, "proc/meminfo", "MemTotal:"); ok {
		f.limit = kB << 10
	}
	memberships, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(memberships)) {
		switch fields := strings.SplitN(strings.TrimSpace(line), ":", 3); {
		case len(fields) < 3:
		case fields[1] == "":
			version2.tighten(&f, root, fields[2])
		case slices.Contains(strings.Split(fields[1], ","), "memory"):
			version1.tighten(&f, root, fields[2])
		}
	}
	return f
}

// tighten goes all the way up, which also finds a container's own group, mounted at the top under another name.
func (h hierarchy) tighten(f *figures, root fs.FS, group string) {
	for group = path.Clean("/" + group); ; group = path.Dir(group) {
		dir := path.Join(h.mount, group)
		limit, limited := number(root, path.Join(dir, h.limit), "")
		usage, known := number(root, path.Join(dir, h.usage), "")
		if limited && known {
			reclaimable, _ := number(root, path.Join(dir, "memory.stat"), h.reclaimable+" ")
			f.free, f.limit = min(f.free, max(0, limit-max(0, usage-reclaimable))), min(f.limit, limit)
		}
		if group == "/" {
			return
		}
	}
}

// number reads the figure on the file's first line that starts with label.
func number(root fs.FS, file, label string) (int64, bool) {
	text, _ := fs.ReadFile(root, file)
	for line := range strings.Lines(string(text)) {
		if rest, ok := strings.CutPrefix(line, label); ok {
			n, err := strconv.ParseInt(strings.Trim(rest, " \t\nkB"), 10, 64)
			return n, err == nil
		}
	}
	return 0, false
}

// Share returns the bytes that a process takes, with its part of the pages that it shares.
func Share(pid int) int64 {
	root, dir := os.DirFS("/"), path.Join("proc", strconv.Itoa(pid))
	kB, ok := number(root, path.Join(dir, "smaps_rollup"), "Pss:")
	if !ok { // a sandboxed renderer tells no more than this
		kB, _ = number(root, path.Join(dir, "status"), "RssAnon:")
	}
	return kB << 10
}
