package server

import (
	"fmt"
	"net"
	"net/netip"

	"github.com/screenrelay/screenrelay/app/internal/admission"
	"github.com/screenrelay/screenrelay/transports"
)

// openWebRTC opens the sockets for WebRTC unless it is off, given where HTTP is served.
func (s *server) openWebRTC(web netip.AddrPort) (err error) {
	if !s.cfg.WebRTC {
		return nil
	}
	cfg := transports.WebRTCConfig{Public: s.cfg.WebRTCPublicAddresses, Servers: s.cfg.WebRTCServers}
	if cfg.UDP, cfg.TCP, err = listenWebRTC(s.cfg.WebRTCListen, web); err != nil {
		return fmt.Errorf("WebRTC: %w; choose another address with --webrtc-listen", err)
	}
	cfg.TCP = s.Screens.Door.ListenKept(cfg.TCP, admission.Optional)
	cfg.ReserveSockets = func(n int) (func(), error) { return s.Screens.Door.Reserve(admission.Optional, n) }
	s.Log.Info("offering WebRTC", "udp", cfg.UDP.LocalAddr().String(), "tcp", cfg.TCP.Addr().String())
	s.WebRTC, err = transports.NewWebRTC(cfg)
	return err
}

func listenWebRTC(address string, web netip.AddrPort) (*net.UDPConn, net.Listener, error) {
	udpAddress, tcpAddress := address, address
	if address == "" { // HTTP has that TCP port
		udpAddress, tcpAddress = web.String(), netip.AddrPortFrom(web.Addr(), 0).String()
	}
	udp, err := net.ListenPacket("udp", udpAddress)
	if err != nil && address == "" {
		udp, err = net.ListenPacket("udp", tcpAddress)
	}
	if err != nil {
		return nil, nil, err
	}
	tcp, err := net.Listen("tcp", tcpAddress)
	if err != nil {
		udp.Close()
		return nil, nil, err
	}
	return udp.(*net.UDPConn), tcp, nil
}
