package socket

import (
	"net"

	"golang.org/x/sys/unix"
)

// unsentMark is how much may wait in the kernel, where it can no longer be replaced by something newer.
const unsentMark = 32 << 10

// Tune asks for BBR, which does not mistake random loss for congestion, and for a short send queue.
// A kernel that refuses either is left as it is.
func Tune(conn net.Conn) {
	if wrapper, ok := conn.(interface{ NetConn() net.Conn }); ok { // such as TLS
		Tune(wrapper.NetConn())
		return
	}
	tcp, ok := conn.(*net.TCPConn)
	if !ok {
		return
	}
	raw, err := tcp.SyscallConn()
	if err != nil {
		return
	}
	_ = raw.Control(func(fd uintptr) {
		_ = unix.SetsockoptString(int(fd), unix.IPPROTO_TCP, unix.TCP_CONGESTION, "bbr")
		_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_NOTSENT_LOWAT, unsentMark)
	})
}
