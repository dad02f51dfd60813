package main

import (
	"image"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// failingScreen freezes, resizes and kills Xvnc, while it draws for a crowd and a human holds control.
func failingScreen(r *run) {
	s := r.newTestbed(r.screen)
	c, painter := s.gather(r.viewers), r.newPainter(s.xvnc.Display, 0)
	held, err := s.takeOver("ada", false)
	rig.Check(r, err)
	underLoad := func(fault func()) {
		stop := s.animate(painter, framePause/4)
		time.Sleep(2 * framePause)
		fault()
		stop()
	}

	underLoad(func() {
		s.xvnc.Pause()
		r.within("Xvnc frozen: called stale after", s.await("stale"), 2*time.Second)
		c.awaitTold(false)
		_, err := s.handBack("ada")
		r.check("… a hand-back meanwhile", "refused", code(err) == "not_cleared", "`%s`", code(err))
		s.xvnc.Resume()
		r.within("… live after it thaws", s.await("live"), time.Second)
	})
	r.note("… every viewer exact after", "%v", rounded(c.awaitExact()))

	underLoad(func() {
		for _, size := range []image.Point{r.screen.Add(image.Pt(161, 97)), r.screen.Div(2), r.screen.Add(image.Pt(8, 0))} {
			s.xvnc.Resize(size)
		}
	})
	r.note("Xvnc resized three times: every viewer exact after", "%v", rounded(c.awaitExact()))

	underLoad(func() {})
	painter.page(s.xvnc.Bounds())()
	s.xvnc.Kill()
	r.within("Xvnc killed as it repaints: called offline after", s.await("offline"), time.Second)
	c.awaitTold(false)
	s.xvnc.Restart()
	r.within("… live after a new one starts", s.await("live"), time.Second)
	s.xvnc.HideCursor()
	r.newPainter(s.xvnc.Display, 1).page(s.xvnc.Bounds())()
	r.note("… every viewer exact after", "%v", rounded(c.awaitExact()))
	c.awaitTold(true)
	r.check("… the lease, through all three", "unchanged", s.lease() == held, "epoch %d, then %d", held.Epoch, s.lease().Epoch)
}
