package admission

import (
	"container/list"
	"errors"
	"net"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// conn is a connection that a door counts.
type conn struct {
	net.Conn
	from           *listener
	reading, wrote atomic.Bool

	// Guarded by the door's mu.
	place        *list.Element // in the door's list, while it is unranked
	since        time.Time     // when it became unranked
	kept, closed bool
	rank         Rank
}

func (c *conn) unrankLocked() { c.place, c.since = c.from.door.unranked.PushBack(c), time.Now() }

func (c *conn) uncountLocked() {
	if d := c.from.door; c.kept {
		d.kept[c.rank]--
	} else if c.place != nil {
		d.unranked.Remove(c.place)
	}
	c.kept, c.place = false, nil
}

// silenceLocked is how long the relay has waited for the peer. It is 0 while the peer waits for a relay that is short of CPU.
func (c *conn) silenceLocked() time.Duration {
	silence := time.Since(c.since)
	if socket, ok := c.Conn.(syscall.Conn); ok {
		if raw, err := socket.SyscallConn(); err == nil {
			_ = raw.Control(func(fd uintptr) { // fails only if it has just been closed
				if unread, _, _ := unix.Recvfrom(int(fd), make([]byte, 1), unix.MSG_PEEK); unread > 0 { // which never blocks
					silence = 0
				} else if quiet, known := quietFor(int(fd)); known {
					silence = quiet
				}
			})
		}
	}
	if !c.reading.Load() {
		return 0
	}
	return silence
}

func (c *conn) dismiss() {
	if !c.wrote.Load() && c.from.farewell != nil && c.SetWriteDeadline(time.Now().Add(silentGrace)) == nil {
		_, _ = c.Conn.Write(c.from.farewell) // it is closed either way
	}
	c.Close()
}

func (c *conn) Read(p []byte) (int, error) {
	// net/http reads one byte beside a running handler, only to detect a hang-up.
	c.reading.Store(len(p) > 1)
	defer c.reading.Store(false)
	return c.Conn.Read(p)
}

func (c *conn) Write(p []byte) (int, error) {
	c.wrote.Store(true)
	return c.Conn.Write(p)
}

func (c *conn) Close() error {
	err := c.Conn.Close()
	c.from.door.mu.Lock()
	defer c.from.door.mu.Unlock()
	c.uncountLocked()
	c.closed = true
	return err
}

// NetConn returns the socket itself, as tls.Conn's does.
func (c *conn) NetConn() net.Conn { return c.Conn }

// CloseWrite lets net/http finish an answer to a request that it has not read to the end.
func (c *conn) CloseWrite() error {
	if half, ok := c.Conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return errors.ErrUnsupported
}

// quietFor is how long no data has passed on a TCP socket, its time in the listener's backlog included.
func quietFor(fd int) (quiet time.Duration, known bool) {
	info, err := unix.GetsockoptTCPInfo(fd, unix.IPPROTO_TCP, unix.TCP_INFO)
	if err != nil {
		return 0, false
	}
	return time.Duration(min(info.Last_data_recv, info.Last_data_sent)) * time.Millisecond, true
}
