// Package rawsock reads and writes sockets without telling Go's scheduler.
//
// An ordinary system call in an idle process wakes the runtime's monitor thread, which then wakes itself some fifty times
// more to see whether the call has blocked. A relay is idle between frames, so it would pay that for each. Go's
// sockets never block, so the monitor has nothing to find. The price is that nothing is preempted until a timer, a
// collection or another system call wakes it.
package rawsock

import (
	"io"
	"net"
	"os"
	"sync"
	"syscall"
	"unsafe"
)

type socket interface {
	net.Conn
	syscall.Conn
	CloseWrite() error
}

type conn struct {
	socket
	raw     syscall.RawConn
	in, out transfer
}

// Wrap returns a connection that behaves as c does, which must be a TCP or Unix stream.
// It passes an error on, so that it can be put around a dial.
func Wrap(c net.Conn, err error) (net.Conn, error) {
	if err != nil {
		return nil, err
	}
	w := &conn{socket: c.(socket)}
	if w.raw, err = w.SyscallConn(); err != nil {
		_ = c.Close()
		return nil, err
	}
	w.in.step, w.out.step = w.in.read, w.out.write
	return w, nil
}

// A Listener wraps each connection that it accepts.
type Listener struct{ net.Listener }

func (l Listener) Accept() (net.Conn, error) { return Wrap(l.Listener.Accept()) }

// NetConn returns the socket itself, as tls.Conn's does.
func (c *conn) NetConn() net.Conn { return c.socket }

func (c *conn) Read(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	n, err := c.in.run(c.raw.Read, p)
	if n == 0 && err == nil {
		return 0, io.EOF
	}
	return n, c.named("read", err)
}

func (c *conn) Write(p []byte) (int, error) {
	n, err := c.out.run(c.raw.Write, p)
	return n, c.named("write", err)
}

// named gives an error the form that package net would, by which net/http tells a hang-up from a fault.
func (c *conn) named(op string, err error) error {
	switch cause := err.(type) { //nolint:errorlint // these come unwrapped
	case nil:
		return nil
	case *net.OpError:
		err = cause.Err
	case syscall.Errno:
		err = os.NewSyscallError(op, cause)
	}
	return &net.OpError{Op: op, Net: c.LocalAddr().Network(), Source: c.LocalAddr(), Addr: c.RemoteAddr(), Err: err}
}

// A transfer is the state of one direction's call. Keeping it here, and not in a closure, saves allocating for each.
type transfer struct {
	mu    sync.Mutex
	step  func(fd uintptr) (finished bool)
	bytes []byte
	done  int
	errno syscall.Errno
}

// run has the poller repeat step, whenever the socket is ready, until it has finished.
func (t *transfer) run(poll func(func(uintptr) bool) error, p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.bytes, t.done, t.errno = p, 0, 0
	err := poll(t.step)
	if t.bytes = nil; err == nil && t.errno != 0 {
		err = t.errno
	}
	return t.done, err
}

func (t *transfer) read(fd uintptr) bool {
	t.call(syscall.SYS_READ, fd)
	return t.errno != syscall.EAGAIN
}

func (t *transfer) write(fd uintptr) bool {
	for t.errno = 0; t.done < len(t.bytes) && t.errno == 0; {
		t.call(syscall.SYS_WRITE, fd)
	}
	return t.errno != syscall.EAGAIN
}

func (t *transfer) call(trap, fd uintptr) {
	rest := t.bytes[t.done:]
	for {
		n, _, errno := syscall.RawSyscall(trap, fd, uintptr(unsafe.Pointer(&rest[0])), uintptr(len(rest)))
		if t.errno = errno; errno == 0 {
			t.done += int(n)
		}
		if errno != syscall.EINTR {
			return
		}
	}
}
