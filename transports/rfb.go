package transports

import (
	"context"
	"errors"
	"net"
	"net/http"

	"github.com/gorilla/websocket"

	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/transports/internal/socket"
	"github.com/screenrelay/screenrelay/transports/internal/stock"
)

// ServeRFB shows a screen to the VNC viewer on conn, with security None, and closes conn.
// It returns nil when the viewer hangs up, and otherwise why the session ended.
func ServeRFB(ctx context.Context, conn net.Conn, screen *relay.Screen, who relay.ViewerConfig) error {
	socket.Tune(conn)
	return serveStock(ctx, plainConn{conn}, picture.RFBSocket, screen, who)
}

// ServeRFBWebSocket is ServeRFB for noVNC. The caller must have checked who is asking, and from which origin.
// The holder hands back by closing with code 1000 or 1001; no other end of a connection does.
func ServeRFBWebSocket(ctx context.Context, w http.ResponseWriter, r *http.Request, screen *relay.Screen, who relay.ViewerConfig) error {
	conn, err := socket.Upgrade(w, r)
	if err != nil {
		return err
	}
	if who.MayControl {
		handBackOnGoodbye(ctx, conn, screen, who.ID)
	}
	return socket.UnlessHungUp(serveStock(ctx, conn, picture.RFBWebSocket, screen, who))
}

// handBackOnGoodbye acts before the close is echoed, so that a page which reloads finds it done.
func handBackOnGoodbye(ctx context.Context, conn *socket.WebSocket, screen *relay.Screen, viewerID string) {
	echo := conn.CloseHandler()
	conn.SetCloseHandler(func(code int, text string) error {
		// Some clients answer any close of ours with 1000.
		if !conn.Ended() && (code == websocket.CloseNormalClosure || code == websocket.CloseGoingAway) {
			if _, err := screen.HandBack(ctx, viewerID, false); err != nil && !errors.Is(err, relay.ErrNotHolder) {
				return err
			}
		}
		return echo(code, text)
	})
}

func serveStock(ctx context.Context, conn stock.Conn, over picture.Transport, screen *relay.Screen, who relay.ViewerConfig) error {
	viewer, err := screen.Join(who)
	if err != nil {
		conn.End(err)
		return err
	}
	defer viewer.Leave()
	return stock.Serve(viewer.Context(ctx), conn, over, viewer)
}

type plainConn struct{ net.Conn }

func (c plainConn) End(error) { _ = c.Close() }
