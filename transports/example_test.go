package transports_test

import (
	"context"
	"fmt"
	"image"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/rfb"
	"github.com/screenrelay/screenrelay/transports"
)

// One screen is served as noVNC expects, and a second relay takes that as its source.
func Example() {
	origin := must(relay.Open(relay.Config{Name: "origin", Dial: dialBlackScreen}))
	defer origin.Close()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A real server checks who is asking first.
		_ = transports.ServeRFBWebSocket(r.Context(), w, r, origin, relay.ViewerConfig{Name: "guest"})
	}))
	defer server.Close()

	source := must(transports.ParseSource(strings.Replace(server.URL, "http", "ws", 1)))
	second := must(relay.Open(relay.Config{Name: "second", Dial: source.Dial, Remote: source.Remote()}))
	defer second.Close()
	fmt.Println(must(second.Capture(context.Background())).Bounds().Size())
	// Output: (640,400)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// dialBlackScreen stands in for Xvnc; see transports.ParseSource for real servers.
func dialBlackScreen(context.Context) (io.ReadWriteCloser, error) {
	near, far := net.Pipe()
	go func() {
		defer far.Close()
		server, err := rfb.Accept(far, rfb.ServerInit{Size: image.Pt(640, 400)})
		for err == nil {
			var m *rfb.ClientMessage
			if m, err = server.Receive(); err == nil && m.Type == rfb.MessageUpdateRequest && !m.Incremental {
				pixels := make([]byte, 4*m.Area.Dx()*m.Area.Dy())
				_, err = far.Write(rfb.AppendRaw(rfb.AppendUpdateHeader(nil, 1), m.Area, pixels))
			}
		}
	}()
	return near, nil
}
