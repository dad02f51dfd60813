package main

import (
	"errors"
	"fmt"
	"strings"
	"syscall"
	"time"

	"github.com/gorilla/websocket"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// drain stops a busy relay while a human holds a key down and a request is half sent.
func drain(r *run) {
	s := r.newTestbed(r.screen)
	s.gather(r.viewers)
	s.animate(r.newPainter(s.xvnc.Display, 0), framePause/4)
	holder := s.holdShift("ada", true)
	defer holder.Close()
	held := s.lease()
	_, err := fmt.Fprint(rig.Dial(r, "tcp", strings.TrimPrefix(s.relay.URL, "http://")), "GET /healthz HTTP/1.1\r\n")
	rig.Check(r, err)

	began := time.Now()
	rig.Check(r, syscall.Kill(s.relay.PID(), syscall.SIGTERM))
	rig.Eventually(r, "the relay to exit", s.relayExited)
	r.within("SIGTERM: exits after", time.Since(began), 5*time.Second)
	r.check("… exit code", "0", s.relay.ExitCode() == 0, "%d", s.relay.ExitCode())
	s.awaitShiftReleased()
	rig.Eventually(r, "the holder's connection to end", func() bool { return holder.Err() != nil })
	closed, ok := errors.AsType[*websocket.CloseError](holder.Err())
	toldToRetry := ok && closed.Code == websocket.CloseTryAgainLater
	r.check("… the holder's key is released, and it is told", "1013", toldToRetry, "%v", holder.Err())

	s.relay.Restart()
	_, err = s.capture()
	r.check("… after a restart", "the human holds", s.lease() == held && code(err) == "human_has_control",
		"epoch %d, then %d; the bot gets `%s`", held.Epoch, s.lease().Epoch, code(err))
}

func (s *testbed) relayExited() bool {
	select {
	case <-s.relay.Exited():
		return true
	default:
		return false
	}
}
