package rtc

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/webrtc/v4"
)

// socketBuffer lets one socket take the bursts of many peers. The kernel may grant less.
const socketBuffer = 4 << 20

// socketsPerServer covers a reflexive and a relayed candidate, each over IPv4 and IPv6.
const socketsPerServer = 4

// An Endpoint answers offers, and serves all its peers on one UDP socket and one TCP listener.
type Endpoint struct {
	// ReserveSockets, if set, may refuse the sockets that a peer opens to the servers.
	ReserveSockets func(n int) (release func(), err error)

	api     *webrtc.API
	udp     *ice.UDPMuxDefault
	tcp     *ice.TCPMuxDefault
	public  []netip.AddrPort
	servers []Server
}

// NewEndpoint takes over the sockets. Peers are told of the public addresses, if there are
// any, instead of the sockets' own; a port of 0 stands for the socket's.
func NewEndpoint(udp *net.UDPConn, tcp net.Listener, public []netip.AddrPort, servers []Server) *Endpoint {
	_ = udp.SetReadBuffer(socketBuffer)
	_ = udp.SetWriteBuffer(socketBuffer)
	log := silent.NewLogger("ice")
	e := &Endpoint{
		udp: ice.NewUDPMuxDefault(ice.UDPMuxParams{UDPConn: udp, Logger: log}),
		tcp: ice.NewTCPMuxDefault(ice.TCPMuxParams{
			Listener: tcp, Logger: log, ReadBufferSize: 16, WriteBufferSize: window,
			FirstStunBindTimeout: 5 * time.Second, AliveDurationForConnFromStun: 5 * time.Second,
		}),
		public: public, servers: servers,
	}
	settings := NewSettings()
	settings.SetICEUDPMux(e.udp)
	settings.SetICETCPMux(e.tcp)
	settings.SetNetworkTypes([]webrtc.NetworkType{webrtc.NetworkTypeUDP4, webrtc.NetworkTypeUDP6, webrtc.NetworkTypeTCP4, webrtc.NetworkTypeTCP6})
	settings.DisableActiveTCP(true)
	settings.SetLite(len(servers) == 0) // a lite agent only ever answers
	if bound := tcp.Addr().(*net.TCPAddr).IP; !bound.IsUnspecified() {
		settings.SetIPFilter(bound.Equal)
	}
	e.api = NewAPI(settings)
	return e
}

// Servers returns the servers that peers should use too.
func (e *Endpoint) Servers() []Server { return e.servers }

// Answer returns a peer for the offer, and the SDP to send back. After an error nothing is left to close.
func (e *Endpoint) Answer(ctx context.Context, offer []byte) (*Peer, string, error) {
	vetted, err := vet(offer)
	if err != nil {
		return nil, "", err
	}
	release := func() {}
	if e.ReserveSockets != nil && len(e.servers) > 0 {
		if release, err = e.ReserveSockets(socketsPerServer * len(e.servers)); err != nil {
			return nil, "", err
		}
	}
	peer, err := newPeer(e.api, e.servers)
	if err != nil {
		release()
		return nil, "", err
	}
	context.AfterFunc(peer.life, release)
	answer, err := peer.answer(ctx, vetted)
	if err == nil && len(e.public) > 0 {
		answer, err = e.advertise(answer)
	}
	if err != nil {
		peer.Close()
		return nil, "", err
	}
	return peer, answer, nil
}

func (e *Endpoint) Close() error { return errors.Join(e.udp.Close(), e.tcp.Close()) }
