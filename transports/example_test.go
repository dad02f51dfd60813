package transports_test

import (
	"context"
	"fmt"
	"image"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/screenrelay/screenrelay/internal/rig/scripted"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/transports"
)

// One screen is served as noVNC expects, and a second relay takes that as its source.
func Example() {
	desktop := scripted.New(image.Pt(640, 400)) // stands in for Xvnc
	defer desktop.Close()
	origin := must(relay.Open(relay.Config{Name: "origin", Dial: desktop.Dial}))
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
