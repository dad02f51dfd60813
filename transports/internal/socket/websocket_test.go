package socket

import (
	"bufio"
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gorilla/websocket"

	"github.com/screenrelay/screenrelay/internal/keepalive"
	"github.com/screenrelay/screenrelay/internal/rig"
)

type hijackable struct {
	http.ResponseWriter
	conn net.Conn
}

func (h hijackable) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	return h.conn, bufio.NewReadWriter(bufio.NewReader(h.conn), bufio.NewWriter(h.conn)), nil
}

// pair connects a viewer over a pipe without a buffer, so that a write waits until it is read.
func pair(t *testing.T) (*WebSocket, *websocket.Conn) {
	near, far := net.Pipe()
	dialled := make(chan *websocket.Conn)
	go func() {
		dialer := websocket.Dialer{NetDialContext: func(context.Context, string, string) (net.Conn, error) { return far, nil }}
		viewer, _, _ := dialer.Dial("ws://relay/", nil)
		dialled <- viewer
	}()
	request, err := http.ReadRequest(bufio.NewReader(near))
	rig.Check(t, err)
	ws, err := Upgrade(hijackable{httptest.NewRecorder(), near}, request)
	rig.Check(t, err)
	t.Cleanup(func() { ws.End(nil) })
	return ws, <-dialled
}

func TestPingsNeverEndASlowViewer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ws, viewer := pair(t)
		pings := 0
		viewer.SetPingHandler(func(string) error { pings++; return nil })
		time.Sleep(time.Hour) // nearly all of it with a ping stuck
		go func() {
			time.Sleep(keepalive.Every + time.Second)
			if _, err := ws.Write([]byte("picture")); err != nil {
				ws.End(err)
			}
		}()
		if _, message, err := viewer.ReadMessage(); string(message) != "picture" || pings != 2 {
			t.Errorf("got %q and %v after %d pings", message, err, pings)
		}
	})
}
