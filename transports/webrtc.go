package transports

import (
	"errors"
	"net"
	"net/netip"

	"github.com/screenrelay/screenrelay/internal/rtc"
)

// WebRTCConfig says where built-in viewers reach the relay over WebRTC.
type WebRTCConfig struct {
	// UDP and TCP serve all viewers. Both are required, and must listen on the same IP address.
	UDP *net.UDPConn
	TCP net.Listener
	// Public, if set, is what viewers are told instead of the sockets' own addresses.
	// A port of 0 stands for the socket's.
	Public []netip.AddrPort
	// Servers are for the relay and its viewers alike, who thus learn their passwords: stun:HOST:PORT or
	// turn:USER:PASSWORD@HOST:PORT. Without any, the relay sends packets only to where packets came from.
	Servers []string
	// ReserveSockets, if set, is asked before up to n sockets are opened to Servers for one viewer. After an error, the
	// viewer is told it and stays on its WebSocket.
	ReserveSockets func(n int) (release func(), err error)
}

// WebRTC lets built-in viewers move their picture to a data channel, where a lost packet holds up nothing else.
// A nil *WebRTC keeps them on their WebSocket.
type WebRTC struct{ endpoint *rtc.Endpoint }

// NewWebRTC starts serving on the sockets, which it owns unless it fails.
func NewWebRTC(cfg WebRTCConfig) (*WebRTC, error) {
	if cfg.UDP == nil || cfg.TCP == nil {
		return nil, errors.New("WebRTC needs both a UDP socket and a TCP listener")
	}
	var servers []rtc.Server
	for _, text := range cfg.Servers {
		server, err := rtc.ParseServer(text)
		if err != nil {
			return nil, err
		}
		servers = append(servers, server)
	}
	endpoint := rtc.NewEndpoint(cfg.UDP, cfg.TCP, cfg.Public, servers)
	endpoint.ReserveSockets = cfg.ReserveSockets
	return &WebRTC{endpoint}, nil
}

// Close closes the sockets. Sessions go on over their WebSockets.
func (t *WebRTC) Close() error {
	if t == nil {
		return nil
	}
	return t.endpoint.Close()
}
