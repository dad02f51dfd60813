package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

const diskSize = 1 << 20

// A disk is a small file system that is mounted only in a namespace of its own.
type disk struct {
	tb         rig.TB
	keeper     *rig.Process
	mountPoint string // as the keeper sees it
	path       string // from outside
}

func newDisk(tb rig.TB) *disk {
	d := &disk{tb: tb, mountPoint: rig.Dir(tb)}
	script := fmt.Sprintf(`mount -t tmpfs -o size=%d,mode=700 disk "$0" && echo mounted && exec sleep infinity`, diskSize)
	d.keeper = rig.Start(tb, exec.Command("unshare", "--map-root-user", "--mount", "sh", "-c", script, d.mountPoint))
	rig.Eventually(tb, "a tmpfs in a user namespace", func() bool { return strings.Contains(d.keeper.Output(), "mounted\n") })
	d.path = fmt.Sprintf("/proc/%d/root%s", d.keeper.PID(), d.mountPoint)
	return d
}

func (d *disk) inside(command ...string) {
	enter := []string{"--target", fmt.Sprint(d.keeper.PID()), "--user", "--mount", "--preserve-credentials"}
	rig.Output(d.tb, exec.Command("nsenter", append(enter, command...)...))
}

func (d *disk) fill() (undo func()) {
	filler := filepath.Join(d.path, "filler")
	if err := os.WriteFile(filler, make([]byte, diskSize+1), 0o600); !errors.Is(err, syscall.ENOSPC) {
		d.tb.Fatalf("filling the disk: %v", err)
	}
	return func() { rig.Check(d.tb, os.Remove(filler)) }
}

func (d *disk) protect() (undo func()) {
	d.inside("mount", "--bind", "-o", "ro", d.mountPoint, d.mountPoint)
	return func() { d.inside("umount", "--lazy", d.mountPoint) }
}

// failingDisk tries to change control while the lease cannot be stored.
func failingDisk(r *run) {
	d := newDisk(r)
	s := r.newTestbedIn(d.path, r.screen)
	c := s.gather(r.viewers)
	painter := r.newPainter(s.xvnc.Display, 0)
	for _, fault := range []struct {
		name   string
		strike func() (undo func())
		cause  syscall.Errno
	}{{"full", d.fill, syscall.ENOSPC}, {"read-only", d.protect, syscall.EROFS}} {
		refused := func(what string, change func() (client.Lease, error), botGets string) {
			defer fault.strike()()
			before := s.lease()
			_, err := change()
			_, botErr := s.capture()
			met := code(err) == "lease_not_stored" && strings.Contains(err.Error(), fault.cause.Error()) && s.lease() == before && code(botErr) == botGets
			r.check(what, "refused with the reason; nothing changes", met, "`%s`: %s", code(err), strings.ReplaceAll(fmt.Sprint(err), d.path, "…"))
			painter.page(s.xvnc.Bounds())()
			c.awaitExact()
		}
		refused("A "+fault.name+" state directory: a take-over", func() (client.Lease, error) { return s.takeOver("ada", false) }, "")
		_, err := s.takeOver("ada", false)
		rig.Check(r, err)
		refused("… a hand-back", func() (client.Lease, error) { return s.handBack("ada") }, "human_has_control")
		s.mustHandBack("ada")
	}

	held, err := s.takeOver("ada", false)
	rig.Check(r, err)
	s.relay.Kill()
	d.fill()
	s.relay.Restart()
	s.await("live")
	r.check("A restart on a full disk", "serves; the human holds", s.lease() == held, "live; epoch %d, then %d", held.Epoch, s.lease().Epoch)
}
