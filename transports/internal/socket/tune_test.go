package socket

import (
	"net"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestTuneAsksForBBRAndAShortQueue(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Check(t, err)
	defer listener.Close()
	conn, err := net.Dial("tcp", listener.Addr().String())
	rig.Check(t, err)
	defer conn.Close()
	raw, err := conn.(*net.TCPConn).SyscallConn()
	rig.Check(t, err)

	rig.Check(t, raw.Control(func(descriptor uintptr) {
		fd, want := int(descriptor), "bbr"
		if unix.SetsockoptString(fd, unix.IPPROTO_TCP, unix.TCP_CONGESTION, want) != nil {
			want = "reno" // a kernel that refuses is left as it is
		}
		rig.Check(t, unix.SetsockoptString(fd, unix.IPPROTO_TCP, unix.TCP_CONGESTION, "reno"))
		Tune(conn)
		if got, err := unix.GetsockoptString(fd, unix.IPPROTO_TCP, unix.TCP_CONGESTION); got != want {
			t.Errorf("the congestion control is %q (%v), not %q", got, err, want)
		}
		if got, err := unix.GetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_NOTSENT_LOWAT); got != unsentMark {
			t.Errorf("the unsent mark is %d (%v)", got, err)
		}
	}))
}
