package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// listPatience is how long a host that is starting waits for the relay's own list of tools.
const listPatience = 3 * time.Second

// NewBridge returns a server for one client, which passes its calls on to a relay's Endpoint. While that cannot be used
// it lists this program's own tools, so that a host starts all the same and its model learns what is wrong.
func NewBridge(version string, remote Remote) *mcp.Server {
	b := &bridge{link: link{Remote: remote}, version: version}
	server := newServer(version, nil, nil).mcp
	server.AddReceivingMiddleware(b.forward)
	return server
}

type bridge struct {
	link    link
	version string
}

func (b *bridge) forward(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		switch request := request.(type) {
		case *mcp.ListToolsRequest:
			listing, cancel := context.WithTimeout(ctx, listPatience)
			defer cancel()
			own, err := next(ctx, method, request)
			var theirs mcp.ListToolsResult
			if err == nil && b.call(listing, request.Session, method, struct{}{}, &theirs) == nil {
				own.(*mcp.ListToolsResult).Tools = theirs.Tools
			}
			return own, err
		case *mcp.CallToolRequest:
			// The rest of _meta describes the host's version of the protocol, which need not be the relay's.
			params := &mcp.CallToolParamsRaw{Name: request.Params.Name, Arguments: request.Params.Arguments}
			if token := request.Params.GetProgressToken(); token != nil {
				params.Meta = mcp.Meta{"progressToken": token} // SetProgressToken panics for a JSON number
			}
			var result mcp.CallToolResult
			if err := b.call(ctx, request.Session, method, params, &result); err != nil {
				return failed(err), nil
			}
			return &result, nil
		}
		return next(ctx, method, request)
	}
}

func (b *bridge) call(ctx context.Context, host *mcp.ServerSession, method string, params, result any) error {
	if b.link.session.Load() == nil {
		hello := mcp.InitializeParams{ProtocolVersion: lastWithSessions, Capabilities: &mcp.ClientCapabilities{}, ClientInfo: &mcp.Implementation{Name: "screenrelay", Version: b.version}}
		if err := b.send(ctx, host, "initialize", hello, new(mcp.InitializeResult)); err != nil {
			return b.link.explain(err)
		}
	}
	return b.link.explain(b.send(ctx, host, method, params, result))
}

// send makes one request, and passes its progress on to the host. It has a connection of its own, where an SDK's
// session would be broken for good by one refusal. It cancels by hanging up.
func (b *bridge) send(ctx context.Context, host *mcp.ServerSession, method string, params, result any) error {
	url, err := b.link.URL(ctx)
	if err != nil {
		return err
	}
	conn, err := (&mcp.StreamableClientTransport{Endpoint: url, HTTPClient: &http.Client{Transport: &b.link}, MaxEventSize: -1}).Connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	request := &jsonrpc.Request{Method: method}
	request.ID, _ = jsonrpc.MakeID("only")   // a string is always an id
	request.Params, _ = json.Marshal(params) // it came as JSON
	if err := conn.Write(ctx, request); err != nil {
		return err
	}
	for {
		message, err := conn.Read(ctx)
		switch message := message.(type) {
		case nil:
			return fmt.Errorf("%w: %w", errCutOff, err)
		case *jsonrpc.Request:
			var progress mcp.ProgressNotificationParams
			if message.Method == "notifications/progress" && json.Unmarshal(message.Params, &progress) == nil {
				_ = host.NotifyProgress(ctx, &progress) // fails only if the host has gone
			}
		case *jsonrpc.Response:
			if refusal, ok := errors.AsType[*jsonrpc.Error](message.Error); ok {
				return badRequest("%s", refusal.Message)
			} else if message.Error != nil {
				return errCutOff
			}
			return json.Unmarshal(message.Result, result)
		}
	}
}
