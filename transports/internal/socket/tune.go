package socket

import (
	"net"
	"time"

	"golang.org/x/sys/unix"
)

// unsentMark is how much may wait in the kernel, where it can no longer be replaced by something newer.
const unsentMark = 32 << 10

// Tune asks for BBR, which does not mistake random loss for congestion, and for a short send queue.
// A kernel that refuses either is left as it is.
func Tune(conn net.Conn) {
	control(conn, func(fd int) {
		_ = unix.SetsockoptString(fd, unix.IPPROTO_TCP, unix.TCP_CONGESTION, "bbr")
		_ = unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_NOTSENT_LOWAT, unsentMark)
	})
}

// Cork lets only full packets leave for a while. TCP's first window is ten packets, however little they hold.
func Cork(conn net.Conn, while time.Duration) {
	control(conn, func(fd int) {
		_ = unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_CORK, 1)
		time.AfterFunc(while, func() { uncork(conn) })
	})
}

func uncork(conn net.Conn) {
	control(conn, func(fd int) { _ = unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_CORK, 0) })
}

// control calls set with the descriptor of the open TCP socket beneath conn, if there is one.
func control(conn net.Conn, set func(fd int)) {
	switch conn := conn.(type) {
	case interface{ NetConn() net.Conn }: // such as TLS
		control(conn.NetConn(), set)
	case *net.TCPConn:
		if raw, err := conn.SyscallConn(); err == nil {
			_ = raw.Control(func(fd uintptr) { set(int(fd)) })
		}
	}
}
