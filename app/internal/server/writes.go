package server

import (
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/screenrelay/screenrelay/internal/keepalive"
)

const (
	// stallTimeout is how long a client may take no byte at all. A whole answer may take any time.
	stallTimeout = 30 * time.Second
	// writeRetry is how often a blocked write is tried again. The kernel wakes a writer only when a third of its
	// buffer is free, which may take a slow reader minutes.
	writeRetry = time.Second
)

// stallListener's connections give up on a client that has stopped reading, or has vanished.
type stallListener struct{ net.Listener }

func (l stallListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &stallConn{Conn: conn, stopWatching: keepalive.WatchPeer(conn)}, nil
}

type stallConn struct {
	net.Conn
	stopWatching func()

	mu       sync.Mutex
	deadline time.Time // set by the connection's user; it replaces the stall timeout
	hijacked bool
}

// exemptWebSockets is a ConnState hook. A viewer may pause for any time, since it pins little and skips what it missed.
func exemptWebSockets(conn net.Conn, state http.ConnState) {
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	if c, ok := conn.(*stallConn); ok && state == http.StateHijacked {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.hijacked = true
		_ = c.Conn.SetWriteDeadline(c.deadline) // if it fails, so does the next write
	}
}

func (c *stallConn) Write(p []byte) (written int, err error) {
	for progressAt := time.Now(); ; {
		watched := c.arm()
		n, err := c.Conn.Write(p[written:])
		if written += n; n > 0 {
			progressAt = time.Now()
		}
		if !watched || !errors.Is(err, os.ErrDeadlineExceeded) {
			return written, err
		}
		if time.Since(progressAt) >= stallTimeout {
			_ = c.SetWriteDeadline(progressAt) // so that no later write, such as TLS's goodbye, waits again
			return written, err
		}
	}
}

// arm sets the time of the next retry, unless the connection's user has taken charge of deadlines.
func (c *stallConn) arm() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return !c.hijacked && c.deadline.IsZero() && c.Conn.SetWriteDeadline(time.Now().Add(writeRetry)) == nil
}

func (c *stallConn) SetWriteDeadline(t time.Time) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.deadline = t
	return c.Conn.SetWriteDeadline(t)
}

func (c *stallConn) SetDeadline(t time.Time) error {
	return errors.Join(c.SetReadDeadline(t), c.SetWriteDeadline(t))
}

func (c *stallConn) Close() error {
	c.stopWatching()
	return c.Conn.Close()
}

// NetConn returns the connection beneath, as tls.Conn's does.
func (c *stallConn) NetConn() net.Conn { return c.Conn }

// CloseWrite lets net/http finish an answer to a request that it has not read to the end.
func (c *stallConn) CloseWrite() error { return c.Conn.(interface{ CloseWrite() error }).CloseWrite() }
