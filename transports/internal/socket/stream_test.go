package socket

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gorilla/websocket"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestWriteAfterACloseFrameGivesItsReason(t *testing.T) {
	// Frames as a client sends them, with a mask of zeros.
	const hangUp, unknownOpcode, nineBytes = "\x88\x82\x00\x00\x00\x00\x03\xe8", "\x83\x80", "\x82\x89\x00\x00\x00\x00"
	readBytes := func(ws *WebSocket) { _, _ = ws.Read(make([]byte, 8)) }
	readMessage := func(ws *WebSocket) { _ = ws.ReadMessage(new(bytes.Buffer), 8) }
	for _, c := range []struct {
		name, frame string
		closes      func(*WebSocket)
		want        string
	}{
		{"hang-up among bytes", hangUp, readBytes, "close 1000"},
		{"hang-up among messages", hangUp, readMessage, "close 1000"},
		{"bad frame", unknownOpcode, readBytes, "bad opcode"},
		{"long message", nineBytes, readMessage, "over the limit of 8 bytes"},
		{"the relay's own end", "", func(ws *WebSocket) { ws.End(errors.New("token expired")) }, "token expired"},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ws, viewer := pair(t)
				// This read fails well after its close frame has gone out, as on a busy machine.
				answer := ws.Conn.CloseHandler()
				ws.Conn.SetCloseHandler(func(code int, text string) error {
					defer time.Sleep(time.Second)
					return answer(code, text)
				})
				var closing sync.WaitGroup
				defer closing.Wait()
				closing.Go(func() { c.closes(ws) })
				if c.frame != "" {
					_, err := io.WriteString(viewer.NetConn(), c.frame)
					rig.Check(t, err)
				}
				viewer.SetCloseHandler(func(int, string) error { return nil }) // nobody would read its answer
				if _, _, err := viewer.ReadMessage(); !websocket.IsUnexpectedCloseError(err) {
					t.Fatalf("the viewer read %v, not a close frame", err)
				}
				if _, err := ws.Write([]byte("picture")); err == nil || !strings.Contains(err.Error(), c.want) {
					t.Errorf("the write failed with %v", err)
				}
			})
		})
	}
}
