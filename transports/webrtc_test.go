package transports_test

import (
	"encoding/json"
	"net"
	"runtime"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/rtcclient"
	"github.com/screenrelay/screenrelay/internal/rtc"
	"github.com/screenrelay/screenrelay/transports"
)

// offer is from a peer that does not exist.
var offer = strings.ReplaceAll(`v=0
o=- 1 2 IN IP4 127.0.0.1
s=-
t=0 0
a=group:BUNDLE 0
m=application 9 UDP/DTLS/SCTP webrtc-datachannel
c=IN IP4 0.0.0.0
a=ice-ufrag:name
a=ice-pwd:abcdefghijklmnopqrstuvwx
a=fingerprint:sha-256 `+strings.Repeat("AB:", 31)+`AB
a=setup:actpass
a=mid:0
a=sctp-port:5000
`, "\n", "\r\n")

func startWebRTC(t *testing.T) *transports.WebRTC {
	loopback := net.IPv4(127, 0, 0, 1)
	udp, err := net.ListenUDP("udp", &net.UDPAddr{IP: loopback})
	rig.Check(t, err)
	tcp, err := net.ListenTCP("tcp", &net.TCPAddr{IP: loopback})
	rig.Check(t, err)
	webRTC, err := transports.NewWebRTC(transports.WebRTCConfig{UDP: udp, TCP: tcp})
	rig.Check(t, err)
	t.Cleanup(func() { webRTC.Close() })
	return webRTC
}

// next skips to a message of the kind, and decodes it.
func next[T any](t *testing.T, receive func() ([]byte, error), kind byte) (body T) {
	t.Helper()
	for {
		message, err := receive()
		rig.Check(t, err)
		if message[0] == kind {
			rig.Check(t, json.Unmarshal(message[1:], &body))
			return body
		}
	}
}

func messagesOf(conn *websocket.Conn) func() ([]byte, error) {
	return func() ([]byte, error) {
		_, message, err := conn.ReadMessage()
		return message, err
	}
}

func answerTo(t *testing.T, conn *websocket.Conn, offer string) rtc.Answer {
	rig.Check(t, conn.WriteMessage(websocket.BinaryMessage, append([]byte{rtc.TypeOffer}, offer...)))
	return next[rtc.Answer](t, messagesOf(conn), rtc.TypeAnswer)
}

// waitForNoPeers allows pion the two goroutines that read an endpoint's sockets.
func waitForNoPeers(t *testing.T) {
	t.Helper()
	stacks := make([]byte, 1<<20)
	rig.Eventually(t, "the peers' goroutines to end", func() bool {
		return strings.Count(string(stacks[:runtime.Stack(stacks, true)]), "created by github.com/pion/") <= 2
	})
}

func TestBadOfferIsRefusedAndLeavesNothing(t *testing.T) {
	webRTC := startWebRTC(t)
	for want, bad := range map[string]string{
		"not SDP":                    "hello",
		"over the limit":             offer + strings.Repeat("a=x\r\n", 2000),
		"data channel and nothing":   strings.Replace(offer, "m=application", "m=video", 1),
		"must be for a data channel": "",
		"fingerprint":                strings.Replace(offer, "a=fingerprint", "a=other", 1),
		"ice-pwd":                    strings.Replace(offer, "a=ice-pwd", "a=other", 1),
	} {
		conn, _, _ := builtinWatcherOf(t, webRTC)
		if answer := answerTo(t, conn, bad); answer.SDP != "" || !strings.Contains(answer.Problem, want) {
			t.Errorf("got %+v, want a problem with %q", answer, want)
		}
		if report := next[rtc.Report](t, messagesOf(conn), rtc.TypeReport); report.Transport != "websocket" || !strings.Contains(report.Why, want) {
			t.Errorf("the session went on with %+v", report)
		}
		waitForNoPeers(t)
	}
}

func TestOfferIsRefusedWhenWebRTCIsOff(t *testing.T) {
	conn, _, _ := builtinWatcher(t)
	if answer := answerTo(t, conn, offer); !strings.Contains(answer.Problem, "turned off") {
		t.Errorf("got %+v", answer)
	}
}

func TestPeerThatNeverConnectsIsDropped(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits 10 s for a real socket")
	}
	conn, _, _ := builtinWatcherOf(t, startWebRTC(t))
	if answer := answerTo(t, conn, offer); !strings.Contains(answer.SDP, "a=ice-lite") || !strings.Contains(answer.SDP, "tcptype passive") {
		t.Fatalf("got %+v", answer)
	}
	if report := next[rtc.Report](t, messagesOf(conn), rtc.TypeReport); !report.Invited || !strings.Contains(report.Why, "did not connect") {
		t.Errorf("got %+v", report)
	}
	waitForNoPeers(t)
}

func TestClientMovesToWebRTCAndLeavesNothing(t *testing.T) {
	conn, _, ended := builtinWatcherOf(t, startWebRTC(t))
	client, err := rtcclient.Upgrade(t.Context(), conn)
	rig.Check(t, err)
	for next[rtc.Report](t, client.Receive, rtc.TypeReport).Transport != "webrtc" {
	}
	client.Close()
	if err := <-ended; err == nil {
		t.Error("a connection that was cut passed for a goodbye")
	}
	waitForNoPeers(t)
}
