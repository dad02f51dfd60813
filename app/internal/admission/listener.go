package admission

import (
	"errors"
	"net"
	"time"
)

const (
	// An unranked connection may be closed once it has been silent for silentGrace, or open for busyGrace.
	silentGrace, busyGrace = 200 * time.Millisecond, 2 * time.Second
	// minUnranked connections are let in however many are kept, so that a hand-back can always be read.
	minUnranked   = 2
	retryEvery    = 10 * time.Millisecond
	acceptBackoff = 250 * time.Millisecond
)

// Listen counts l's connections. One that is closed to make room, before it has had an answer, is sent the farewell, if any.
// Accept fails only once l is closed.
func (d *Door) Listen(l net.Listener, farewell []byte) net.Listener {
	return &listener{l, d, farewell}
}

type listener struct {
	net.Listener
	door     *Door
	farewell []byte
}

func (l *listener) Accept() (net.Conn, error) {
	accepted, err := l.Listener.Accept()
	for ; err != nil; accepted, err = l.Listener.Accept() {
		if errors.Is(err, net.ErrClosed) {
			return nil, err
		}
		time.Sleep(acceptBackoff) // the system is short of something, which passes
	}
	l.door.makeRoom()
	c := &conn{Conn: accepted, from: l}
	l.door.mu.Lock()
	defer l.door.mu.Unlock()
	c.unrankLocked()
	return c, nil
}

// ListenKept is for a protocol that never says who is calling. Each connection is kept at the rank, or else closed.
func (d *Door) ListenKept(l net.Listener, rank Rank) net.Listener {
	return keptListener{&listener{Listener: l, door: d}, rank}
}

type keptListener struct {
	*listener
	rank Rank
}

func (l keptListener) Accept() (net.Conn, error) {
	for {
		c, err := l.listener.Accept()
		if err != nil {
			return nil, err
		}
		if _, err := l.door.Keep(c, l.rank); err == nil {
			return c, nil
		}
		c.Close()
	}
}

// makeRoom returns once there is room for one more connection.
func (d *Door) makeRoom() {
	for {
		idler, full := d.findIdler()
		switch {
		case !full:
			return
		case idler != nil:
			idler.dismiss()
		default:
			time.Sleep(retryEvery)
		}
	}
}

func (d *Door) unrankedRoomLocked() int {
	free := d.capacity()
	for _, kept := range d.kept {
		free -= kept
	}
	return max(free, minUnranked)
}

// Crowded reports whether connections should end as soon as they have had their answer.
func (d *Door) Crowded() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return 2*d.unranked.Len() > d.unrankedRoomLocked()
}

// findIdler picks the oldest unranked connection that may be closed, and stops counting it, if there is no room for another.
func (d *Door) findIdler() (idler *conn, full bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.unranked.Len() < d.unrankedRoomLocked() {
		return nil, false
	}
	for e := d.unranked.Front(); e != nil; e = e.Next() {
		if c := e.Value.(*conn); time.Since(c.since) > busyGrace || c.silenceLocked() >= silentGrace {
			c.uncountLocked()
			c.closed = true
			return c, true
		}
	}
	return nil, true
}
