// Package admission shares the process's file descriptors among connections, so that a crowd of viewers leaves enough
// for the lease, the upstreams, the bot and the holder.
package admission

import (
	"container/list"
	"fmt"
	"net"
	"sync"

	"golang.org/x/sys/unix"
)

// Rank says who is turned away first.
type Rank int

// The ranks, lowest first.
const (
	Optional   Rank = iota // WebRTC's sockets, without which a viewer stays on its WebSocket
	Watcher                // a viewer or a stream of events
	Controller             // one that could take over
	Holder                 // a viewer that holds control
	Bot                    // a call of the bot's
	Command                // a takeover, a hand-back, a start or a stop
	ranks
)

// Descriptors that are set aside: for the listeners and the runtime, and for each screen's upstream, X display, lease and logs.
const ownDescriptors, screenDescriptors = 24, 10

// A Door counts the connections of all of a relay's listeners. A connection has no rank until its request has been read
// and Keep is called. Unranked ones that sit idle are closed to make room for newcomers.
type Door struct {
	limit   func() int
	screens func() int

	mu       sync.Mutex
	kept     [ranks]int // descriptors
	unranked list.List  // of *conn, the longest unranked first
}

// NewDoor returns the door of a relay that serves as many screens as the function says.
func NewDoor(screens func() int) *Door { return &Door{limit: descriptorLimit, screens: screens} }

// descriptorLimit asks each time, so that prlimit can raise it on a running relay.
func descriptorLimit() int {
	var limit unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) // fails only for an unknown resource
	return int(min(limit.Cur, 1<<30))
}

func (d *Door) capacity() int {
	limit := d.limit()
	return max(limit/4, limit-limit/16-ownDescriptors-screenDescriptors*d.screens())
}

// Room returns how many descriptors may be kept before a rank is turned away.
func (d *Door) Room(rank Rank) int { return room(rank, d.capacity()) }

func room(rank Rank, capacity int) int {
	spare := min(max(capacity/8, 16), capacity*3/4, 512)
	if rank == Optional {
		return (capacity - spare) / 2
	}
	eighthsLeft := [ranks]int{Watcher: 8, Controller: 7, Holder: 6, Bot: 2, Command: 1}
	return capacity - spare*eighthsLeft[rank]/8
}

// takeLocked counts n more descriptors. Lower ranks that are over their room, as after a screen was added, take nothing from this one.
func (d *Door) takeLocked(rank Rank, n int) error {
	capacity, used := d.capacity(), 0
	for other, kept := range d.kept {
		if used += kept; Rank(other) < rank {
			used = min(used, room(Rank(other), capacity))
		}
	}
	if used+n > room(rank, capacity) {
		return fmt.Errorf("the relay has all the connections that its limit of %d open files allows; try again later, or raise its `ulimit -n`", d.limit())
	}
	d.kept[rank] += n
	return nil
}

// Reserve counts n descriptors that the caller is about to open, until release is called.
func (d *Door) Reserve(rank Rank, n int) (release func(), err error) {
	d.mu.Lock()
	err = d.takeLocked(rank, n)
	d.mu.Unlock()
	if err != nil {
		return nil, err
	}
	d.makeRoom()
	return sync.OnceFunc(func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.kept[rank] -= n
	}), nil
}

// Keep protects a connection from being closed for another's sake, until release is called. It must come from one of the
// door's listeners, perhaps wrapped in types with a NetConn method. One that is kept already changes its rank.
func (d *Door) Keep(outer net.Conn, rank Rank) (release func(), err error) {
	c := unwrap(outer)
	d.mu.Lock()
	defer d.mu.Unlock()
	if c.closed {
		return nil, net.ErrClosed
	}
	c.uncountLocked()
	if err := d.takeLocked(rank, 1); err != nil {
		c.unrankLocked()
		return nil, err
	}
	c.kept, c.rank = true, rank
	return func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		if c.kept {
			c.uncountLocked()
			c.unrankLocked()
		}
	}, nil
}

func unwrap(outer net.Conn) *conn {
	for {
		if c, ours := outer.(*conn); ours {
			return c
		}
		outer = outer.(interface{ NetConn() net.Conn }).NetConn()
	}
}
