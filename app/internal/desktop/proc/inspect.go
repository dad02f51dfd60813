package proc

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// list reads one of the process's lists, which is empty if the process has ended or hides it.
func (id ID) list(file string) []string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", id.PID, file))
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == 0 })
}

// CommandLine returns the arguments with a space after each. Chromium rewrites its own as one, so no more can be known.
func (id ID) CommandLine() string { return strings.Join(id.list("cmdline"), " ") + " " }

// Variable returns a variable with which the process was started, or "".
func (id ID) Variable(name string) string {
	for _, pair := range id.list("environ") {
		if value, found := strings.CutPrefix(pair, name+"="); found {
			return value
		}
	}
	return ""
}

// Means reports whether a path, as the process sees it, leads to the file that ours does.
func (id ID) Means(its, ours string) bool {
	base := "cwd"
	if filepath.IsAbs(its) {
		base = "root"
	}
	named, err := os.Stat(fmt.Sprintf("/proc/%d/%s/%s", id.PID, base, its))
	if errors.Is(err, fs.ErrPermission) { // another user's, whose files are most likely ours
		named, err = os.Stat(its)
	}
	file, ourErr := os.Stat(ours)
	return err == nil && ourErr == nil && os.SameFile(named, file)
}

func (id ID) stat() (stat procfs.ProcStat) {
	if process, err := procfs.NewProc(id.PID); err == nil {
		stat, _ = process.Stat() // zero once it has ended
	}
	return stat
}

// Parent returns the process's parent, or one that is not Alive.
func (id ID) Parent() ID { return Find(id.stat().PPID) }

// Tree returns the process and its descendants.
func (id ID) Tree() (tree []ID) {
	children := map[int][]ID{}
	all, _ := procfs.AllProcs() // without /proc, no process was ever recorded either
	for _, process := range all {
		if other, parent := identify(process); other.PID != 0 {
			if children[parent] = append(children[parent], other); other == id {
				tree = append(tree, id)
			}
		}
	}
	for i := 0; i < len(tree); i++ {
		tree = append(tree, children[tree[i].PID]...)
	}
	return tree
}

// Age returns how long the process has run.
func (id ID) Age() time.Duration {
	const tick = 10 * time.Millisecond // USER_HZ
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &now) // Linux always has this clock
	return time.Duration(now.Nano()) - time.Duration(id.stat().Starttime)*tick
}

// Listeners returns the addresses at which the process takes TCP connections from this one's network.
func (id ID) Listeners() (addresses []netip.AddrPort, err error) {
	process, err := procfs.NewProc(id.PID)
	if err != nil {
		return nil, err
	}
	if _, err := os.Readlink(fmt.Sprintf("/proc/%d/root", id.PID)); err != nil { // procfs would skip what it may not read
		return nil, err
	}
	open, err := process.FileDescriptorTargets()
	if err != nil {
		return nil, err
	}
	ours, err := procfs.NewDefaultFS()
	if err != nil {
		return nil, err
	}
	// A kernel may lack either list.
	v4, _ := ours.NetTCP()  //nolint:staticcheck // netlink, which is faster, is closed to many services and containers
	v6, _ := ours.NetTCP6() //nolint:staticcheck // likewise
	for _, socket := range append(v4, v6...) {
		if socket.St == unix.BPF_TCP_LISTEN && slices.Contains(open, fmt.Sprintf("socket:[%d]", socket.Inode)) {
			addresses = append(addresses, (&net.TCPAddr{IP: socket.LocalAddr, Port: int(socket.LocalPort)}).AddrPort())
		}
	}
	return addresses, nil
}
