// Package mcpserver offers the agent's routes of one screen as MCP tools, on stdio and over HTTP. It is a client of the
// relay's API, so its tools pass the same fence as any other agent's calls.
package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/screenrelay/screenrelay/app/internal/agent"
	"github.com/screenrelay/screenrelay/client"
)

const instructions = "These tools use a desktop that people can watch and take over. For a login, a CAPTCHA or a payment, use ask_for_help, " +
	"then wait_for_help. While a person has control the other tools are refused with human_has_control; state says who has it. " +
	"After the hand-back, capture before you act."

// DefaultBox is what pictures fit in unless the client chooses.
var DefaultBox = agent.Box{Width: 1280, Height: 800}

// Options say which screen the tools use, and how.
type Options struct {
	Version string
	Box     agent.Box // that pictures fit in, which sets the model's coordinates
	// Screen is asked at each call of a tool, since the relay may start or restart at any time.
	Screen func(context.Context) (client.Screen, error)
}

// New returns a server for one client.
func New(o Options) *mcp.Server {
	only := newSession()
	return newServer(o.Version, nil, func(ctx context.Context) (caller, error) {
		screen, err := o.Screen(ctx)
		return caller{only, Access{Screen: screen, Box: o.Box, Reserve: func(context.Context, int64) error { return nil }}}, err
	}).mcp
}

// Access is what one call of a tool may use.
type Access struct {
	Screen client.Screen
	Box    agent.Box
	// Reserve waits until there is room for an answer that carries a file of up to size bytes.
	Reserve func(ctx context.Context, size int64) error
}

// A caller is the client on whose behalf a tool runs.
type caller struct {
	*session
	Access
}

type server struct {
	mcp    *mcp.Server
	caller func(context.Context) (caller, error)
}

// newServer speaks the given versions of the protocol, or all if there are none.
func newServer(version string, protocols []string, find func(context.Context) (caller, error)) *server {
	s := &server{caller: find, mcp: mcp.NewServer(&mcp.Implementation{Name: "screenrelay", Version: version}, &mcp.ServerOptions{
		Instructions: instructions, SupportedProtocolVersions: protocols,
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}, // the list never changes
	})}
	s.mcp.AddReceivingMiddleware(reportProgress)
	s.addComputerTools()
	s.addHelpTools()
	s.addAnalyticsTools()
	s.addFileTools()
	return s
}

// addTool offers run as a tool whose arguments are the fields of In, described by their jsonschema tags.
func addTool[In any](s *server, tool *mcp.Tool, run func(context.Context, caller, In) ([]mcp.Content, error)) {
	arguments := argumentsOf[In]()
	tool.InputSchema = arguments.published
	s.mcp.AddTool(tool, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		var in In
		if err := arguments.decode(request.Params.Arguments, &in); err != nil {
			return failed(badRequest("%v", err)), nil
		}
		c, err := s.caller(ctx)
		if err != nil {
			return failed(err), nil
		}
		content, err := run(ctx, c, in)
		if err != nil {
			return failed(err), nil
		}
		return &mcp.CallToolResult{Content: content}, nil
	})
}

// failed is a tool error, which the model reads. A refusal is "code: message".
func failed(err error) *mcp.CallToolResult {
	if refusal, ok := errors.AsType[client.Error](err); ok {
		err = fmt.Errorf("%s: %w", refusal.Code, refusal)
	}
	var result mcp.CallToolResult
	result.SetError(err)
	return &result
}

func refuse(code, format string, args ...any) error {
	return client.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

func badRequest(format string, args ...any) error { return refuse("bad_request", format, args...) }

var readOnly = &mcp.ToolAnnotations{ReadOnlyHint: true}

func say(format string, args ...any) []mcp.Content {
	return []mcp.Content{&mcp.TextContent{Text: fmt.Sprintf(format, args...)}}
}

// sayJSON passes on the answer of a call, unless that failed.
func sayJSON(answer any, err error) ([]mcp.Content, error) {
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(answer)
	return say("%s", text), err
}
