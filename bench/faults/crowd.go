package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/screenrelay/screenrelay/bench/internal/audience"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/workload"
	"github.com/screenrelay/screenrelay/rfb"
)

// address is where a viewer of that name connects.
func (s *testbed) address(over audience.Transport, token, name string) (string, error) {
	switch over {
	case audience.RFBSocket:
		return "unix:" + s.relay.ViewerSocket(screenName), nil
	case audience.RFBWebSocket:
		return s.relay.RFBURL(screenName, token) + "&viewer=" + name, nil
	default:
		var answer struct{ Ticket string }
		text, err := s.call(http.MethodPost, desk+"/ticket?viewer="+name, token)
		if err == nil {
			err = json.Unmarshal(text, &answer)
		}
		return "ws" + strings.TrimPrefix(s.relay.URL, "http") + desk + "/view?cache=c&ticket=" + answer.Ticket, err
	}
}

// join tries again after a failure that took as long as a handshake may: the machine itself can stall for that long.
func (s *testbed) join(seat audience.Seat, token, name string) (*audience.Viewer, error) {
	for retries := 3; ; retries-- {
		began := time.Now()
		v, err := s.joinOnce(seat, token, name)
		if err == nil || retries == 0 || time.Since(began) < handshakeLimit {
			return v, err
		}
		s.timedOut.Add(1)
	}
}

func (s *testbed) joinOnce(seat audience.Seat, token, name string) (_ *audience.Viewer, err error) {
	if seat.Address, err = s.address(seat.Over, token, name); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), rig.Patience)
	defer cancel()
	return audience.Join(ctx, seat)
}

func nthTransport(n int) audience.Transport { return audience.Transports[n%len(audience.Transports)] }

// A crowd is watchers, spread evenly over the transports.
type crowd struct {
	*testbed
	members []*audience.Viewer
}

func (s *testbed) gather(count int) *crowd {
	c := &crowd{testbed: s}
	s.Cleanup(c.leave)
	for n := range count {
		v, err := s.join(audience.Seat{Over: nthTransport(n)}, s.watch, fmt.Sprint("watcher", n))
		rig.Check(s, err)
		c.members = append(c.members, v)
		rig.Eventually(s, "a move to WebRTC", func() bool { return v.Over != audience.BuiltinWebRTC || v.OnWebRTC() })
	}
	c.awaitExact()
	return c
}

func (c *crowd) leave() {
	for _, v := range c.members {
		v.Close()
	}
}

// awaitExact returns how long it took until every viewer had the X server's pixels. The screen must be still.
func (c *crowd) awaitExact() time.Duration {
	began, shot, n := time.Now(), c.xvnc.Screenshot(), 0
	truth := &rfb.Picture{Size: shot.Rect.Size(), Pix: workload.Pixels(shot)}
	rig.Retry(c, "every viewer to be exact", func() error {
		for ; n < len(c.members); n++ {
			if err := c.members[n].Shows(truth); err != nil {
				return fmt.Errorf("viewer %d, over %v: %w", n, c.members[n].Over, err)
			}
		}
		return nil
	})
	return time.Since(began)
}

func (c *crowd) onWebRTC() (count int) {
	for _, v := range c.members {
		if v.OnWebRTC() {
			count++
		}
	}
	return count
}

// awaitTold waits until heartbeats have told every built-in viewer whether the screen is live.
func (c *crowd) awaitTold(live bool) {
	for _, v := range c.members {
		rig.Eventually(c, "a heartbeat with the news", func() bool { return !v.Builtin() || v.ToldLive() == live })
	}
}

// The keysym of Shift, and its bit in X11's mask of what is held.
const shiftKey, shiftMask = 0xffe1, 1

// holdShift takes over as a stock viewer, and leaves a key down.
func (s *testbed) holdShift(name string, private bool) *audience.Viewer {
	v, err := s.join(audience.Seat{Over: audience.RFBWebSocket, Blind: true}, s.control, name)
	rig.Check(s, err)
	_, err = s.takeOver(name, private)
	rig.Check(s, err)
	rig.Eventually(s, "the holder's key to reach the screen", func() bool {
		return v.RFB.SendKey(shiftKey, true) == nil && s.shiftHeld()
	})
	return v
}

func (s *testbed) shiftHeld() bool {
	_, held := s.xvnc.Pointer()
	return held&shiftMask != 0
}

func (s *testbed) awaitShiftReleased() {
	rig.Eventually(s, "the holder's key to be released", func() bool { return !s.shiftHeld() })
}
