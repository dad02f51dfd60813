package rtc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/interceptor"
	"github.com/pion/logging"
	"github.com/pion/webrtc/v4"

	"github.com/screenrelay/screenrelay/internal/rtc/shard"
)

const (
	// window is SCTP's least congestion window. It is too wide to matter, as the rate is the pacer's
	// to set: left alone, SCTP takes random loss for congestion and crawls.
	window = 1 << 20
	// maxBuffered bounds what waits for a peer that stops reading.
	maxBuffered = 2 * window
	// receiveBuffer bounds what a peer can send ahead of the reader.
	receiveBuffer = 256 << 10

	// retransmissions would be 0, but pion then gives each packet up as it leaves, and answers every SACK with a
	// FORWARD-TSN, which earns another SACK. A lifetime is no way out: pion restarts it at each retransmission.
	retransmissions = 1

	gatherTimeout = 2 * time.Second
)

var errBroken = errors.New("the WebRTC connection broke")

// pion's log would repeat a peer's every stray packet.
var silent = &logging.DefaultLoggerFactory{Writer: io.Discard, DefaultLogLevel: logging.LogLevelDisabled}

// NewSettings tunes pion for either end of a picture's data channel.
func NewSettings() webrtc.SettingEngine {
	settings := webrtc.SettingEngine{LoggerFactory: silent}
	settings.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	settings.SetIncludeLoopbackCandidate(true)
	settings.SetSTUNGatherTimeout(gatherTimeout)
	settings.SetICETimeouts(15*time.Second, 5*time.Second, 5*time.Second)
	settings.SetDTLSInsecureSkipHelloVerify(true) // ICE has proved the address already
	settings.SetDTLSRetransmissionInterval(400 * time.Millisecond)
	settings.SetSCTPMinCwnd(window)
	settings.SetSCTPRTOMax(time.Second)
	settings.SetSCTPMaxMessageSize(shard.MaxPacket)
	settings.SetSCTPMaxReceiveBufferSize(receiveBuffer)
	settings.EnableSCTPZeroChecksum(true) // DTLS checks every packet
	return settings
}

// NewAPI returns pion's API for data channels alone.
func NewAPI(settings webrtc.SettingEngine) *webrtc.API {
	return webrtc.NewAPI(webrtc.WithSettingEngine(settings), webrtc.WithMediaEngine(&webrtc.MediaEngine{}),
		webrtc.WithInterceptorRegistry(&interceptor.Registry{}))
}

// A Peer is one end of a data channel.
type Peer struct {
	conn    *webrtc.PeerConnection
	channel *webrtc.DataChannel
	opened  chan struct{}
	life    context.Context
	end     context.CancelCauseFunc
}

func newPeer(api *webrtc.API, servers []Server) (*Peer, error) {
	conn, err := api.NewPeerConnection(webrtc.Configuration{ICEServers: iceServers(servers)})
	if err != nil {
		return nil, err
	}
	p := &Peer{conn: conn, opened: make(chan struct{})}
	p.life, p.end = context.WithCancelCause(context.Background())
	p.channel, err = conn.CreateDataChannel("", &webrtc.DataChannelInit{
		Negotiated: new(true), ID: new(uint16(0)), Ordered: new(false), MaxRetransmits: new(uint16(retransmissions)),
	})
	if err != nil {
		p.Close()
		return nil, err
	}
	p.channel.OnOpen(func() { close(p.opened) })
	p.channel.OnClose(func() { p.end(errBroken) })
	conn.OnDataChannel(func(*webrtc.DataChannel) { p.end(errors.New("the peer opened a second data channel")) })
	conn.OnConnectionStateChange(func(state webrtc.PeerConnectionState) {
		if state == webrtc.PeerConnectionStateFailed || state == webrtc.PeerConnectionStateClosed {
			p.end(errBroken)
		}
	})
	return p, nil
}

// answer returns the SDP that answers an offer, with every candidate in it.
func (p *Peer) answer(ctx context.Context, offer string) (string, error) {
	if err := p.conn.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeOffer, SDP: offer}); err != nil {
		return "", fmt.Errorf("the offer is incomplete: %.200w", err)
	}
	answer, err := p.conn.CreateAnswer(nil)
	if err != nil {
		return "", fmt.Errorf("the offer cannot be answered: %.200w", err)
	}
	gathered := webrtc.GatheringCompletePromise(p.conn)
	if err := p.conn.SetLocalDescription(answer); err != nil {
		return "", err
	}
	select {
	case <-gathered:
	case <-time.After(gatherTimeout): // a server that is down must not cost the candidates that work
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
	return p.conn.LocalDescription().SDP, nil
}

// Receive passes each packet to a function, which may keep it. An error from it ends the peer. Call it before the answer is
// sent.
func (p *Peer) Receive(receive func(packet []byte) error) {
	p.channel.OnMessage(func(message webrtc.DataChannelMessage) {
		if err := receive(message.Data); err != nil {
			p.end(err)
		}
	})
}

// Write sends a packet of at most shard.MaxPacket bytes or, like a network, drops it. It never blocks.
func (p *Peer) Write(packet []byte) (sent bool) {
	return p.channel.BufferedAmount() < maxBuffered && p.channel.Send(packet) == nil
}

// Opened is closed once packets can be written.
func (p *Peer) Opened() <-chan struct{} { return p.opened }

// Ended is closed once the peer is of no more use. It must still be closed.
func (p *Peer) Ended() <-chan struct{} { return p.life.Done() }

func (p *Peer) Err() error { return context.Cause(p.life) }

func (p *Peer) OverTCP() bool {
	pair, _ := p.conn.SCTP().Transport().ICETransport().GetSelectedCandidatePair() // nil on an error
	return pair != nil && pair.Local.Protocol == webrtc.ICEProtocolTCP
}

// Close returns once the peer's goroutines are gone.
func (p *Peer) Close() {
	p.end(errBroken)
	_ = p.conn.GracefulClose() // it fails only to say goodbye
}
