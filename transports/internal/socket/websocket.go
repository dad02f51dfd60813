// Package socket wraps viewers' WebSockets, and tunes TCP connections for low delay.
package socket

import (
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"

	"github.com/screenrelay/screenrelay/internal/keepalive"
)

const (
	closeTimeout = 200 * time.Millisecond
	maxReason    = 120 // a close frame's payload is at most 125 bytes
)

// Small buffers keep an idle viewer cheap; a large message bypasses them.
var upgrader = websocket.Upgrader{
	ReadBufferSize: 512, WriteBufferSize: 1024, WriteBufferPool: &sync.Pool{},
	Subprotocols:     []string{"binary"}, // old noVNC insists on it
	HandshakeTimeout: 10 * time.Second,
	CheckOrigin:      func(*http.Request) bool { return true }, // the caller's policy, not ours
}

type WebSocket struct {
	*Stream

	closed    atomic.Bool
	stopPings func()
}

// Upgrade answers a WebSocket handshake, or answers with the reason why it is not one.
func Upgrade(w http.ResponseWriter, r *http.Request) (*WebSocket, error) {
	conn, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return nil, fmt.Errorf("WebSocket handshake: %w", err)
	}
	Tune(conn.NetConn())
	return &WebSocket{Stream: NewStream(conn), stopPings: keepalive.Ping(conn)}, nil
}

// A finalError is a cause after which reconnecting is in vain.
type finalError interface {
	error
	CloseCode() int
}

// End tells the peer why, if the link allows. It closes with a code that asks it to reconnect, unless the cause has its own.
func (ws *WebSocket) End(cause error) {
	if ws.closed.Swap(true) {
		return
	}
	ws.stopPings()
	ws.end(cause)
	reason := []rune(fmt.Sprint(cause))
	for len(string(reason)) > maxReason {
		reason = reason[:min(len(reason), maxReason)-1]
	}
	code := websocket.CloseTryAgainLater
	if final, ok := errors.AsType[finalError](cause); ok {
		code = final.CloseCode()
	}
	_ = ws.Conn.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, string(reason)), time.Now().Add(closeTimeout))
	uncork(ws.Conn.NetConn()) // closing with input unread resets the connection, which would discard the reason
	_ = ws.Conn.Close()
}

// UnlessHungUp returns err, or nil if it says only that the viewer closed its WebSocket in order.
func UnlessHungUp(err error) error {
	if websocket.IsCloseError(err, websocket.CloseNormalClosure, websocket.CloseGoingAway, websocket.CloseNoStatusReceived) {
		return nil
	}
	return err
}
