package screens

import (
	"encoding/binary"
	"io"
	"net"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/transports"
)

// SocketGrant is what all clients of a viewer.sock share, as if they bore one
// token. A token issued from it takes over for one of them, and hands back.
var SocketGrant = token.Grant{ID: "viewer.sock", Role: token.Control, Name: "Local viewer"}

var socketViewer = relay.ViewerConfig{ID: SocketGrant.ViewerID(""), Name: SocketGrant.Name, MayControl: true, Shared: true}

func (s *Screen) serveSocket(socket net.Listener) {
	s.workers.Go(func() {
		<-s.served.Done()
		socket.Close()
	})
	for admitted := s.set.Door.Listen(socket, nil); ; {
		conn, err := admitted.Accept()
		if err != nil {
			return
		}
		s.workers.Go(func() { s.serveSocketViewer(conn) })
	}
}

func (s *Screen) serveSocketViewer(conn net.Conn) {
	defer conn.Close()
	leave, err := s.Admit(conn, socketViewer)
	if err != nil {
		s.Log.Warn("viewer refused", "err", err)
		refuse(conn, err.Error())
		return
	}
	defer leave()
	s.LogDeparture(s.served, socketViewer, transports.ServeRFB(s.served, conn, s.Screen, socketViewer))
}

// refuse gives a reason that every client shows: version 3.3 lets the server
// fail the connection without a choice of security (RFC 6143 appendix A.1).
func refuse(conn net.Conn, reason string) {
	const version = "RFB 003.003\n"
	_ = conn.SetDeadline(time.Now().Add(time.Second))                              // fails only if the client has gone
	message := binary.BigEndian.AppendUint64([]byte(version), uint64(len(reason))) // security 0, then the length
	if _, err := conn.Write(append(message, reason...)); err == nil {
		_, _ = io.CopyN(io.Discard, conn, int64(len(version))) // else the client's answer meets a closed socket
	}
}
