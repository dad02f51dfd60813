package mcpserver

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestAClientThatDoesNotReadPinsFewPictures(t *testing.T) {
	var captures atomic.Int32
	tools := New(Options{Call: func(context.Context, string, string, any, any) error { captures.Add(1); return nil }})
	client, conn := net.Pipe()
	defer client.Close()
	session, err := tools.Connect(t.Context(), &mcp.IOTransport{Reader: conn, Writer: conn}, nil)
	rig.Check(t, err)
	defer session.Close()
	answers := bufio.NewScanner(client)
	fmt.Fprintln(client, `{"jsonrpc":"2.0","id":"hello","method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`)
	answers.Scan()
	const calls = 50
	for id := range calls {
		fmt.Fprintf(client, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"capture","arguments":{}}}`+"\n", id)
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
