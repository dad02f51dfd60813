package admission

import (
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestEachRankFindsRoomAfterTheLowerOnesAreTurnedAway(t *testing.T) {
	for _, limit := range []int{64, 256, 1024, 20000} {
		for _, added := range []int{0, 3} { // screens, once the viewers are in
			screens, all := 1, 0
			d := &Door{limit: func() int { return limit }, screens: func() int { return screens }}
			for rank := range ranks {
				if rank == Holder {
					screens += added
				}
				taken := 0
				for _, err := d.Reserve(rank, 1); err == nil; _, err = d.Reserve(rank, 1) {
					taken++
				}
				if all += taken; taken == 0 || all > limit-ownDescriptors {
					t.Errorf("of %d with %d screens, rank %d got %d and all so far %d", limit, screens, rank, taken, all)
				}
			}
		}
	}
}

// pipes is a listener that always has a caller.
type pipes struct {
	net.Listener
	callers []net.Conn
}

func (p *pipes) Accept() (net.Conn, error) {
	caller, callee := net.Pipe()
	p.callers = append(p.callers, caller)
	return callee, nil
}

func TestTheOldestSilentConnectionMakesRoomAndIsTold(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, raw := &Door{limit: func() int { return 64 }, screens: func() int { return 1 }}, &pipes{}
		l := d.Listen(raw, []byte("full"))
		accept := func() net.Conn {
			c, err := l.Accept()
			rig.Check(t, err)
			t.Cleanup(func() { c.Close() })
			return c
		}
		kept := accept()
		_, err := d.Keep(kept, Watcher)
		rig.Check(t, err)
		go func() { _, _ = io.ReadAll(kept) }()
		busy := accept()
		for range d.capacity() - 2 {
			c := accept()
			go func() { _, _ = io.ReadAll(c) }()
		}
		told, third, began := make(chan []byte), raw.callers[2], time.Now()
		go func() { text, _ := io.ReadAll(third); told <- text }()
		accept()
		if text := <-told; string(text) != "full" || time.Since(began) != silentGrace {
			t.Errorf("it was told %q after %v", text, time.Since(began))
		}
		time.Sleep(busyGrace)
		accept()
		if _, err := d.Keep(busy, Bot); err == nil {
			t.Error("a connection that was never kept outlasted its grace")
		}
	})
}
