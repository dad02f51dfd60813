package mcpserver

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestAClientThatDoesNotReadPinsFewPictures(t *testing.T) {
	var captures atomic.Int32
	relay := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { captures.Add(1); fmt.Fprint(w, "{}") }))
	defer relay.Close()
	tools := New(Options{Screen: func(context.Context) (client.Screen, error) { return client.Client{URL: relay.URL}.Screen("desk"), nil }})
	model, conn := net.Pipe()
	defer model.Close()
	session, err := tools.Connect(t.Context(), &mcp.IOTransport{Reader: conn, Writer: conn}, nil)
	rig.Check(t, err)
	defer session.Close()
	answers := bufio.NewScanner(model)
	fmt.Fprintln(model, `{"jsonrpc":"2.0","id":"hello","method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`)
	answers.Scan()
	const calls = 50
	for id := range calls {
		fmt.Fprintf(model, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"capture","arguments":{}}}`+"\n", id)
	}
	for read := range int32(calls) {
		rig.Eventually(t, "a picture", func() bool { return captures.Load() > read })
		if unread := captures.Load() - read; unread > 4 {
			t.Errorf("%d pictures wait for the client", unread)
		}
		answers.Scan()
	}
	if captures.Load() != calls {
		t.Errorf("%d of %d calls were made", captures.Load(), calls)
	}
}
