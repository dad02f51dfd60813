package admission

import (
	"errors"
	"net"
	"time"
)

const (
	// How long a loose connection is safe: while the relay waits for it to speak, and at all.
	silentGrace, busyGrace = 200 * time.Millisecond, 2 * time.Second
	// minLoose are let in however many are kept, or no hand-back could be heard.
	minLoose      = 2
	retryEvery    = 10 * time.Millisecond
	acceptBackoff = 250 * time.Millisecond
)

// Listen makes l's connections loose. One that is closed for room before it was told anything gets the farewell, if any.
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
	c.loosenLocked()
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

func (d *Door) looseRoomLocked() int {
	free := d.capacity()
	for _, kept := range d.kept {
		free -= kept
	}
	return max(free, minLoose)
}

// Crowded reports whether connections should end as soon as they have had their answer.
func (d *Door) Crowded() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return 2*d.loose.Len() > d.looseRoomLocked()
}

// findIdler takes the oldest loose connection that has had its time off the books, if they are full.
func (d *Door) findIdler() (idler *conn, full bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.loose.Len() < d.looseRoomLocked() {
		return nil, false
	}
	for e := d.loose.Front(); e != nil; e = e.Next() {
		if c := e.Value.(*conn); time.Since(c.since) > busyGrace || c.silenceLocked() >= silentGrace {
			c.uncountLocked()
			c.closed = true
			return c, true
		}
	}
	return nil, true
}
