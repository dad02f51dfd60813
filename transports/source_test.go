package transports_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/screenrelay/screenrelay/transports"
)

func dialSource(t *testing.T, text string) (io.ReadWriteCloser, error) {
	t.Helper()
	source, err := transports.ParseSource(text)
	if err != nil {
		t.Fatal(err)
	}
	conn, err := source.Dial(t.Context())
	if err == nil {
		t.Cleanup(func() { conn.Close() })
	}
	return conn, err
}

func echoSource(t *testing.T, network, address string) string {
	l, err := net.Listen(network, address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { l.Close() })
	go func() {
		if conn, err := l.Accept(); err == nil {
			defer conn.Close()
			_, _ = io.Copy(conn, conn)
		}
	}()
	return network + ":" + l.Addr().String()
}

// echoInPieces answers one message with several, an empty one among them.
func echoInPieces(w http.ResponseWriter, r *http.Request) {
	if _, password, _ := r.BasicAuth(); password != "SECRET" {
		http.Error(w, "who?", http.StatusUnauthorized)
		return
	}
	conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer conn.Close()
	_, message, _ := conn.ReadMessage()
	for _, piece := range [][]byte{message[:3], nil, message[3:]} {
		_ = conn.WriteMessage(websocket.BinaryMessage, piece)
	}
}

func TestEveryKindOfSourceCarriesBytes(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(echoInPieces))
	defer server.Close()
	for _, text := range []string{
		echoSource(t, "unix", filepath.Join(t.TempDir(), "s")),
		echoSource(t, "tcp", "127.0.0.1:0"),
		"ws://me:SECRET@" + server.Listener.Addr().String(),
		"exec:cat | cat",
	} {
		conn, err := dialSource(t, text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		const sent = "RFB 003.008\n"
		got := make([]byte, len(sent))
		if _, err = io.WriteString(conn, sent); err == nil {
			_, err = io.ReadFull(conn, got)
		}
		if err != nil || string(got) != sent {
			t.Errorf("%s: read %q, %v", text, got, err)
		}
	}
}

func TestSourceFailuresNameTheCauseAndNoSecret(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/relay" {
			http.Error(w, "no page at "+r.URL.String(), http.StatusNotFound)
			return
		}
		http.Error(w, `{"code": "token_expired", "message": "the token has expired"}`, http.StatusUnauthorized)
	}))
	defer server.Close()
	ws, missing := "ws://"+server.Listener.Addr().String(), filepath.Join(t.TempDir(), "rfb.sock")
	for text, want := range map[string]string{
		"unix:" + missing:                      missing + ": connect: no such file",
		ws + "/relay?token=SECRET":             "401 Unauthorized: the token has expired",
		ws + "/other?token=SECRET":             "404 Not Found",
		"exec:A=SECRET no-such-program":        "exec:no-such-program ended (exit status 127)",
		"exec:echo no route to it >&2; exit 3": "(exit status 3): no route to it",
	} {
		conn, err := dialSource(t, text)
		if err == nil {
			_, err = conn.Read(make([]byte, 1))
		}
		if got := fmt.Sprint(err); !strings.Contains(got, want) || strings.Contains(got, "SECRET") {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestMalformedSourcesAreRefused(t *testing.T) {
	for _, text := range []string{"", "/run/rfb.sock", "unix:", "exec: ", "tcp:host", "tcp:host:70000", "ws:SECRET", "ws://h:x/?token=SECRET", "https://h/?token=SECRET"} {
		if _, err := transports.ParseSource(text); err == nil || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestClosingACommandEndsItsChildren(t *testing.T) {
	conn, err := dialSource(t, "exec:trap '' TERM; sleep 600 & echo $!; wait")
	if err != nil {
		t.Fatal(err)
	}
	var child int
	if _, err := fmt.Fscanln(conn, &child); err != nil {
		t.Fatal(err)
	}
	conn.Close()
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		if command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", child)); len(command) == 0 {
			return
		}
		if time.Now().After(deadline) {
			t.Fatal("the child still runs")
		}
	}
}

func ExampleParseSource() {
	for _, text := range []string{"unix:/run/rfb.sock", "wss://relay.example/websockify?token=secret", "exec:ssh bot nc -U rfb.sock"} {
		source, _ := transports.ParseSource(text)
		fmt.Println(source, source.Remote())
	}
	// Output:
	// unix:/run/rfb.sock false
	// wss://relay.example true
	// exec:ssh true
}
