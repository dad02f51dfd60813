package socket

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
)

func TestACorkedSocketStillSaysWhyItEnds(t *testing.T) {
	written, ended := make(chan struct{}), make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer close(ended)
		if ws, err := Upgrade(w, r); err == nil {
			Cork(ws.Conn.NetConn(), time.Minute)
			<-written
			ws.End(errors.New("too much"))
		}
	}))
	defer server.Close()
	conn, response, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(server.URL, "http"), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	defer conn.Close()
	err = conn.WriteMessage(websocket.BinaryMessage, []byte("never read"))
	close(written)
	<-ended
	if _, _, readErr := conn.ReadMessage(); err != nil || !strings.Contains(readErr.Error(), "too much") {
		t.Errorf("writing: %v; reading: %v", err, readErr)
	}
}
