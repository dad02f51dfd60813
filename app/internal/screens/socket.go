package screens

import (
	"context"
	"encoding/binary"
	"io"
	"net"
	"sync"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/transports"
)

// SocketGrant is what all clients of a viewer.sock share, as if they bore one
// token. A token issued from it takes over for one of them, and hands back.
var SocketGrant = token.Grant{ID: "viewer.sock", Role: token.Control, Name: "Local viewer"}

var socketViewer = relay.ViewerConfig{ID: SocketGrant.ViewerID(""), Name: SocketGrant.Name, MayControl: true, Shared: true}

// serveSocket returns once the screen is removed and the socket's viewers have gone.
func (v *Viewers) serveSocket(socket net.Listener) {
	var viewers sync.WaitGroup
	defer viewers.Wait()
	viewers.Go(func() {
		<-v.life.Done()
		socket.Close()
	})
	for admitted := v.quota.Door.Listen(socket, nil); ; {
		conn, err := admitted.Accept()
		if err != nil {
			return
		}
		viewers.Go(func() { v.serveSocketViewer(conn) })
	}
}

func (v *Viewers) serveSocketViewer(conn net.Conn) {
	defer conn.Close()
	leave, err := v.Admit(conn, socketViewer)
	if err != nil {
		v.log.Warn("viewer refused", "err", err)
		refuse(conn, err.Error())
		return
	}
	defer leave()
	v.Serve(v.life, socketViewer, func(ctx context.Context) error { return transports.ServeRFB(ctx, conn, v.screen, socketViewer) })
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
