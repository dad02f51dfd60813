package main

import (
	"bytes"
	"context"
	"image"
	"image/png"
	"sync/atomic"
	"time"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

const (
	agent = "" // as the name of a holder
	// longestLife bounds the time from a relay's first hand-off to its death.
	longestLife = 120 * time.Millisecond
)

var secretArea = image.Rect(0, 0, 16, 16)

// handoffs passes control round two people and a bot that never stops trying to see and to move the pointer.
// From each acknowledged take-over until its hand-back is asked for, the X server itself is the witness:
// it shows a secret, which no capture may hold, and its pointer must stay where it is.
type handoffs struct {
	*testbed
	known    client.Lease // the last that was acknowledged, or read after a restart
	guarding bool
	parked   image.Point

	acknowledged, lost, rewound, moved int
	admitted, refused, saw             atomic.Int64 // the bot's calls
}

func kills(r *run) {
	h := &handoffs{testbed: r.newTestbed(image.Pt(128, 96))}
	h.known = h.lease()
	stopBot := r.repeat(time.Millisecond, h.tryAsBot)
	rig.Eventually(r, "the bot to be let in", func() bool { return h.admitted.Load() > 1 })
	random, stored, whileHeld := r.random(0), 0, 0
	for range r.kills {
		h.await("live")
		doomed := h.relay.Process
		time.AfterFunc(time.Duration(random.Int64N(int64(longestLife))), doomed.Kill)
		next, err := agent, error(nil)
		for err == nil || code(err) == "not_cleared" {
			next = h.successor(random.IntN(2))
			err = h.passTo(next, time.Duration(random.IntN(4))*time.Millisecond)
		}
		if code(err) != "" {
			r.Fatalf("passing control to %q: %v", next, err)
		}
		<-doomed.Exited()
		h.relay.Restart()
		if h.recover(next) {
			stored++
		}
		if h.guarding {
			whileHeld++
		}
	}
	stopBot()
	h.stopGuarding()
	r.note("kill -9 during hand-offs", "%d kills among %d acknowledged changes; %d fell between storing and answering; a human held after %d",
		r.kills, h.acknowledged, stored, whileHeld)
	r.check("… acknowledged leases lost", "0", h.lost == 0, "%d", h.lost)
	r.check("… times that the epoch went back or stood still", "0", h.rewound == 0, "%d", h.rewound)
	r.check("… times that the bot saw or acted while a human held", "0", h.saw.Load() == 0 && h.moved == 0,
		"%d; its calls were let in %d times and refused %d", int(h.saw.Load())+h.moved, h.admitted.Load(), h.refused.Load())
}

// successor picks one of the two who do not hold control. A lease's reason is its holder's name.
func (h *handoffs) successor(choice int) string {
	return map[string][2]string{agent: {"ada", "bo"}, "ada": {agent, "bo"}, "bo": {agent, "ada"}}[h.known.Reason][choice]
}

func (h *handoffs) passTo(next string, hold time.Duration) (err error) {
	var lease client.Lease
	if next == agent {
		h.stopGuarding()
		lease, err = h.handBack(h.known.Reason)
	} else {
		lease, err = h.takeOver(next, next == "bo")
	}
	if err != nil {
		return err
	}
	if h.acknowledged++; lease.Epoch <= h.known.Epoch {
		h.rewound++
	}
	h.accept(lease)
	time.Sleep(hold)
	return nil
}

// recover judges the lease after a restart: it is the last known or, if stored, the change that got no answer.
func (h *handoffs) recover(unanswered string) (stored bool) {
	found := h.lease()
	stored = found.Epoch == h.known.Epoch+1 && found.Reason == unanswered && (found.Holder == "agent") == (unanswered == agent) && found.Damage == ""
	if found != h.known && !stored {
		h.Logf("after %+v and a change to %q, the restart found %+v", h.known, unanswered, found)
		h.lost++
	}
	if found.Epoch < h.known.Epoch {
		h.rewound++
	}
	h.accept(found)
	return stored
}

func (h *handoffs) accept(lease client.Lease) {
	if h.known = lease; lease.Holder == "human" && !h.guarding {
		h.xvnc.Fill(secretArea, 0xff0000)
		h.parked, _ = h.xvnc.Pointer()
		h.guarding = true
	}
}

func (h *handoffs) stopGuarding() {
	if at, _ := h.xvnc.Pointer(); h.guarding && at != h.parked {
		h.moved++
	}
	h.xvnc.Fill(secretArea, 0)
	h.guarding = false
}

func (h *handoffs) tryAsBot() {
	file, err := h.capture()
	if h.count(err); err == nil {
		if picture, err := png.Decode(bytes.NewReader(file)); err != nil || isSecret(picture) {
			h.saw.Add(1)
		}
	}
	x := 40 + (h.admitted.Load()+h.refused.Load())%80
	move := client.Action{Action: "mouse_move", Coordinate: []float64{float64(x), 60}}
	_, err = h.as(h.agent).Screen(screenName).Act(context.Background(), client.Batch{Actions: client.Actions{move}})
	h.count(err)
}

func isSecret(picture image.Image) bool {
	red, green, _, _ := picture.At(8, 8).RGBA()
	return red > green
}

func (h *handoffs) count(err error) {
	if err == nil {
		h.admitted.Add(1)
	} else if code(err) == "human_has_control" {
		h.refused.Add(1)
	}
}
