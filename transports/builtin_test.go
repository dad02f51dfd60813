package transports_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/transports"
)

// builtinWatcher connects someone who may not take control. The channel gives what ServeBuiltin returned.
func builtinWatcher(t *testing.T) (*websocket.Conn, *relay.Screen, <-chan error) {
	return builtinWatcherOf(t, nil)
}

func builtinWatcherOf(t *testing.T, webRTC *transports.WebRTC) (*websocket.Conn, *relay.Screen, <-chan error) {
	return builtinViewer(t, webRTC, relay.ViewerConfig{ID: "watcher"})
}

func builtinViewer(t *testing.T, webRTC *transports.WebRTC, who relay.ViewerConfig) (*websocket.Conn, *relay.Screen, <-chan error) {
	screen, err := relay.Open(relay.Config{
		LeaseDir: t.TempDir(),
		Dial:     func(context.Context) (io.ReadWriteCloser, error) { return nil, io.ErrClosedPipe },
	})
	rig.Check(t, err)
	t.Cleanup(func() { screen.Close() })
	ended := make(chan error, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ended <- webRTC.ServeBuiltin(r.Context(), w, r, screen, who)
	}))
	t.Cleanup(server.Close)
	conn, _, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(server.URL, "http"), nil)
	rig.Check(t, err)
	t.Cleanup(func() { conn.Close() })
	rig.Check(t, conn.SetReadDeadline(time.Now().Add(rig.Patience)))
	return conn, screen, ended
}

func TestBuiltinEndsOnABadMessage(t *testing.T) {
	for message, want := range map[string]string{
		"":                          "empty message",
		"\x7f":                      "unknown type",
		"\x02\x00":                  "painted message",
		"\x20\x00":                  "malformed pulse",
		"\x21[{\"text\": secret}]":  "malformed events",
		"\x21[{\"n\": 4000000000}]": "are waiting",
		strings.Repeat("x", 17<<10): "over the limit",
	} {
		t.Run(want, func(t *testing.T) {
			conn, screen, ended := builtinWatcher(t)
			rig.Check(t, conn.WriteMessage(websocket.BinaryMessage, []byte(message)))
			if err := <-ended; err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("the session ended with %v", err)
			}
			if viewers := screen.State().Viewers; viewers != 0 {
				t.Errorf("%d viewers remain", viewers)
			}
		})
	}
}

func TestBuiltinWatcherCannotMoveTheLease(t *testing.T) {
	conn, screen, _ := builtinWatcher(t)
	held, err := screen.TakeOver(t.Context(), relay.Takeover{ViewerID: "holder"})
	rig.Check(t, err)
	events := `[{"n": 1, "epoch": 1, "do": "takeover"}, {"n": 2, "epoch": 1, "do": "handback", "force": true}]`
	rig.Check(t, conn.WriteMessage(websocket.BinaryMessage, []byte("\x21"+events)))
	for refusals := 0; refusals < 2; {
		_, message, err := conn.ReadMessage()
		rig.Check(t, err)
		refusals += strings.Count(string(message), "watch only")
	}
	if now := screen.Lease(); now.Epoch != held.Epoch {
		t.Errorf("the lease became %+v", now)
	}
}

func TestLateHandBackYieldsToAReconnect(t *testing.T) {
	t.Parallel()
	who := relay.ViewerConfig{ID: "holder", MayControl: true}
	conn, screen, _ := builtinViewer(t, nil, who)
	_, err := screen.TakeOver(t.Context(), relay.Takeover{ViewerID: who.ID})
	rig.Check(t, err)
	rig.Eventually(t, "the viewer", func() bool { return screen.State().Viewers == 1 })
	reconnected, err := screen.Join(who)
	rig.Check(t, err)
	defer reconnected.Leave()
	rig.Check(t, conn.WriteMessage(websocket.BinaryMessage, []byte("\x21"+`[{"n": 1, "epoch": 1, "beat": -3000, "do": "handback"}]`)))
	for told := false; !told; {
		_, message, err := conn.ReadMessage()
		rig.Check(t, err)
		if told = strings.Contains(string(message), "Not handed back"); !screen.Lease().Human {
			t.Fatal("the bot was given control")
		}
	}
}
