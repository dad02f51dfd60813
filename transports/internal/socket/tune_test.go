package socket

import (
	"crypto/tls"
	"net"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sys/unix"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func dialLoopback(t *testing.T) (net.Conn, syscall.RawConn) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Check(t, err)
	t.Cleanup(func() { listener.Close() })
	conn, err := net.Dial("tcp", listener.Addr().String())
	rig.Check(t, err)
	t.Cleanup(func() { conn.Close() })
	raw, err := conn.(*net.TCPConn).SyscallConn()
	rig.Check(t, err)
	return conn, raw
}

func TestCorkEndsByItself(t *testing.T) {
	conn, raw := dialLoopback(t)
	corked := func() (on bool) {
		rig.Check(t, raw.Control(func(fd uintptr) {
			value, err := unix.GetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_CORK)
			rig.Check(t, err)
			on = value != 0
		}))
		return on
	}
	synctest.Test(t, func(t *testing.T) {
		Cork(tls.Client(conn, nil), time.Second)
		during := corked()
		time.Sleep(2 * time.Second)
		if after := corked(); !during || after {
			t.Errorf("corked during the while: %v; after it: %v", during, after)
		}
	})
}

func TestTuneAsksForBBRAndAShortQueue(t *testing.T) {
	conn, raw := dialLoopback(t)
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
