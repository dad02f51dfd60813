package keepalive

import (
	"net"
	"time"

	"golang.org/x/sys/unix"
)

// peerPatience is how long a peer's machine may acknowledge nothing.
const peerPatience = 2 * time.Minute

// WatchPeer closes a TCP connection whose peer has vanished, until stop is called.
//
// TCP's own keepalive rests while anything sent is unacknowledged, as a heartbeat then is, and Linux resends for a quarter
// of an hour. TCP_USER_TIMEOUT would also end a peer that has only stopped reading.
func WatchPeer(conn net.Conn) (stop func()) {
	return repeat(func() bool {
		info := tcpInfo(conn)
		if info != nil && vanished(info, peerPatience) {
			conn.Close()
			return false
		}
		return info != nil
	})
}

// vanished allows for a peer with no room, which is probed as seldom as every two minutes.
func vanished(info *unix.TCPInfo, patience time.Duration) bool {
	unanswered := info.Retransmits > 0 || info.Probes > 1
	return unanswered && time.Duration(info.Last_ack_recv)*time.Millisecond > patience
}

// tcpInfo returns nil unless there is an open TCP socket beneath conn.
func tcpInfo(conn net.Conn) (info *unix.TCPInfo) {
	switch conn := conn.(type) {
	case interface{ NetConn() net.Conn }:
		return tcpInfo(conn.NetConn())
	case *net.TCPConn:
		if raw, err := conn.SyscallConn(); err == nil {
			_ = raw.Control(func(fd uintptr) { info, _ = unix.GetsockoptTCPInfo(int(fd), unix.IPPROTO_TCP, unix.TCP_INFO) })
		}
	}
	return info
}
