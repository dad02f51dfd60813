package main

import (
	"fmt"
	"strings"
	"syscall"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

// failingDisk tries to change control while the lease cannot be stored.
func failingDisk(r *run) {
	d := rig.NewDisk(r, 1<<20)
	s := r.newTestbedIn(d.Path, r.screen)
	c := s.gather(r.viewers)
	painter := r.newPainter(s.xvnc.Display, 0)
	for _, fault := range []struct {
		name   string
		strike func() (undo func())
		cause  syscall.Errno
	}{{"full", d.Fill, syscall.ENOSPC}, {"read-only", d.Protect, syscall.EROFS}} {
		refused := func(what string, change func() (client.Lease, error), botGets string) {
			defer fault.strike()()
			before := s.lease()
			_, err := change()
			_, botErr := s.capture()
			met := code(err) == "lease_not_stored" && strings.Contains(err.Error(), fault.cause.Error()) && s.lease() == before && code(botErr) == botGets
			r.check(what, "refused with the reason; nothing changes", met, "`%s`: %s", code(err), strings.ReplaceAll(fmt.Sprint(err), d.Path, "…"))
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
	d.Fill()
	s.relay.Restart()
	s.await("live")
	r.check("A restart on a full disk", "serves; the human holds", s.lease() == held, "live; epoch %d, then %d", held.Epoch, s.lease().Epoch)
}
