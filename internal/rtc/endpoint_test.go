package rtc

import (
	"errors"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestAPeersOwnSocketsAreReserved(t *testing.T) {
	loopback := net.IPv4(127, 0, 0, 1)
	listen := func() *net.UDPConn {
		udp, err := net.ListenUDP("udp", &net.UDPAddr{IP: loopback})
		rig.Check(t, err)
		t.Cleanup(func() { udp.Close() })
		return udp
	}
	tcp, err := net.ListenTCP("tcp", &net.TCPAddr{IP: loopback})
	rig.Check(t, err)
	mute, err := ParseServer("stun:" + listen().LocalAddr().String())
	rig.Check(t, err)
	e := NewEndpoint(listen(), tcp, nil, []Server{mute})
	defer e.Close()
	var taken atomic.Bool
	errFull := errors.New("full")
	e.ReserveSockets = func(int) (func(), error) {
		if taken.Swap(true) {
			return nil, errFull
		}
		return func() { taken.Store(false) }, nil
	}
	offer := []byte("v=0\r\no=- 1 2 IN IP4 127.0.0.1\r\ns=-\r\nt=0 0\r\nm=application 9 UDP/DTLS/SCTP webrtc-datachannel\r\na=mid:0\r\na=setup:actpass\r\n" +
		"a=ice-ufrag:name\r\na=ice-pwd:abcdefghijklmnopqrstuvwx\r\na=fingerprint:sha-256 " + strings.Repeat("AB:", 31) + "AB\r\n")
	peer, _, err := e.Answer(t.Context(), offer)
	rig.Check(t, err)
	if _, _, err := e.Answer(t.Context(), offer); !errors.Is(err, errFull) {
		t.Errorf("a second peer got %v", err)
	}
	peer.Close()
	rig.Eventually(t, "the release", func() bool { return !taken.Load() })
}
