package rig

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// A Disk is a small file system that is mounted only in a namespace of its own.
type Disk struct {
	Path string // from outside

	tb         TB
	size       int
	keeper     *Process
	mountPoint string // as the keeper sees it
}

// NewDisk mounts a tmpfs of so many bytes until the test ends.
func NewDisk(tb TB, size int) *Disk {
	d := &Disk{tb: tb, size: size, mountPoint: Dir(tb)}
	script := fmt.Sprintf(`mount -t tmpfs -o size=%d,mode=700 disk "$0" && echo mounted && exec sleep infinity`, size)
	d.keeper = Start(tb, exec.Command("unshare", "--map-root-user", "--mount", "sh", "-c", script, d.mountPoint))
	Eventually(tb, "a tmpfs in a user namespace", func() bool { return strings.Contains(d.keeper.Output(), "mounted\n") })
	d.Path = fmt.Sprintf("/proc/%d/root%s", d.keeper.PID(), d.mountPoint)
	return d
}

// Fill leaves no byte free.
func (d *Disk) Fill() (undo func()) {
	filler := filepath.Join(d.Path, "filler")
	if err := os.WriteFile(filler, make([]byte, d.size+1), 0o600); !errors.Is(err, syscall.ENOSPC) {
		d.tb.Fatalf("filling the disk: %v", err)
	}
	return func() { Check(d.tb, os.Remove(filler)) }
}

// Protect makes the disk read-only.
func (d *Disk) Protect() (undo func()) {
	d.inside("mount", "--bind", "-o", "ro", d.mountPoint, d.mountPoint)
	return func() { d.inside("umount", "--lazy", d.mountPoint) }
}

func (d *Disk) inside(command ...string) {
	enter := []string{"--target", fmt.Sprint(d.keeper.PID()), "--user", "--mount", "--preserve-credentials"}
	Output(d.tb, exec.Command("nsenter", append(enter, command...)...))
}
