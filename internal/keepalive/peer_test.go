package keepalive

import (
	"net"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestAPeerHasVanishedOnlyOnceItsMachineIsSilent(t *testing.T) {
	network := rig.NewNetwork(t)
	network.Do(func() {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		rig.Check(t, err)
		defer listener.Close()
		quiet, full := rig.Dial(t, "tcp", listener.Addr().String()), rig.Dial(t, "tcp", listener.Addr().String())
		go func() { _, _ = full.Write(make([]byte, 64<<20)) }() // until it is closed
		const patience = 300 * time.Millisecond
		rig.Eventually(t, "a long pause between probes", func() bool { info := tcpInfo(full); return info.Backoff > 1 && info.Last_ack_recv > 400 })
		if vanished(tcpInfo(quiet), patience) || vanished(tcpInfo(full), patience) {
			t.Error("a peer that only does not read counts as gone")
		}
		network.IP("link set lo down")
		_, err = quiet.Write([]byte("heartbeat"))
		rig.Check(t, err)
		rig.Eventually(t, "the peer to count as gone", func() bool { return vanished(tcpInfo(quiet), patience) })
		if vanished(tcpInfo(quiet), peerPatience) {
			t.Error("a short outage counts as gone")
		}
	})
}
