package mcpserver

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/screenrelay/screenrelay/internal/keepalive"
	"github.com/screenrelay/screenrelay/internal/wait"
)

const (
	// MaxMessage is the most bytes of a request over HTTP. It leaves room for a file in base64.
	MaxMessage = 8 << 20

	sessionHeader = "Mcp-Session-Id"
	// maxSessions are remembered, of those last used. To be forgotten costs a client one capture at most.
	maxSessions  = 4096
	maxSessionID = 128
	// lastWithSessions is the newest version of the protocol in which two clients of one token can be told apart.
	lastWithSessions = "2025-11-25"
)

// An Endpoint serves the tools over Streamable HTTP. The SDK's own sessions would die with the relay and grow without
// bound, so it runs stateless, and any id names a session here.
type Endpoint struct {
	sdk      http.Handler
	sessions *lru.Cache[sessionKey, *session]
	running  sync.Map // from callKey to *context.CancelFunc
}

type sessionKey struct{ owner, id string }

type callKey struct {
	sessionKey
	id jsonrpc.ID
}

// An exchange is the HTTP request that a tool is called in.
type exchange struct {
	caller
	life context.Context
}

type exchangeKey struct{}

// NewEndpoint returns one for all screens.
func NewEndpoint(version string) *Endpoint {
	protocols := slices.DeleteFunc(mcp.SupportedProtocolVersions(), func(v string) bool { return v > lastWithSessions })
	tools := newServer(version, protocols, func(ctx context.Context) (caller, error) { return ctx.Value(exchangeKey{}).(exchange).caller, nil })
	tools.mcp.AddReceivingMiddleware(containPanics, endWithExchange)
	sessions, _ := lru.New[sessionKey, *session](maxSessions) // fails only for a size of 0
	return &Endpoint{sessions: sessions, sdk: mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return tools.mcp }, &mcp.StreamableHTTPOptions{
		Stateless: true, StreamKeepAlive: keepalive.Every, MaxRequestBodyBytes: MaxMessage,
		DisableLocalhostProtection: true, // the relay checks Host itself, and knows its proxy's
	})}
}

// containPanics spares the relay, as net/http does for other routes. The SDK runs tools on goroutines of its own.
func containPanics(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (result mcp.Result, err error) {
		defer func() {
			if panicked := recover(); panicked != nil {
				result, err = nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: fmt.Sprint("a fault of the relay's: ", panicked)}
			}
		}()
		return next(ctx, method, request)
	}
}

// endWithExchange stops a tool when its client hangs up or its token ends. The SDK would let it run on.
func endWithExchange(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		running, stop := wait.While(ctx, ctx.Value(exchangeKey{}).(exchange).life)
		context.AfterFunc(ctx, stop)
		return next(running, method, request)
	}
}

// Serve answers r, whose body has been read, or returns why that is no message. Sessions belong to their owner,
// which stands for a token and a screen.
func (e *Endpoint) Serve(w http.ResponseWriter, r *http.Request, body []byte, owner string, access Access) error {
	message, err := jsonrpc.DecodeMessage(body)
	if err != nil {
		return errNoMessage
	}
	key := sessionKey{owner, r.Header.Get(sessionHeader)}
	if len(key.id) > maxSessionID {
		return errLongSessionID
	}
	// The answer outlives r's context, so that a tool which that ends can say why.
	answering, cancel := context.WithCancel(context.WithoutCancel(r.Context()))
	defer cancel()
	switch request, _ := message.(*jsonrpc.Request); {
	case request == nil:
	case request.Method == "initialize":
		key.id = e.begin(owner)
		w.Header().Set(sessionHeader, key.id)
	case request.Method == "notifications/cancelled":
		e.cancel(key, request.Params)
	case request.IsCall():
		e.running.Store(callKey{key, request.ID}, &cancel)
		defer e.running.CompareAndDelete(callKey{key, request.ID}, &cancel)
	}
	life, stop := wait.While(r.Context(), answering)
	defer stop()
	r = r.WithContext(context.WithValue(answering, exchangeKey{}, exchange{caller{e.session(key), access}, life}))
	r.Body = io.NopCloser(bytes.NewReader(body))
	e.sdk.ServeHTTP(w, r)
	return nil
}

var (
	errNoMessage     = errors.New("the body must be one JSON-RPC 2.0 message, as an MCP client sends; a batch is not taken")
	errLongSessionID = fmt.Errorf("%s is longer than %d bytes; send the one that initialize answered", sessionHeader, maxSessionID)
)

// begin returns the id of a new session. That starts from its token's last capture, since some hosts open one for each call.
func (e *Endpoint) begin(owner string) string {
	id := rand.Text()
	s := e.session(sessionKey{owner, id})
	s.last.Store(s.token.last.Load())
	return id
}

// session finds a session, or makes one that has seen nothing. That without an id is the token's own.
func (e *Endpoint) session(key sessionKey) *session {
	s := newSession()
	s.last.Store(blind)
	if key.id != "" {
		s.token = e.session(sessionKey{owner: key.owner})
	}
	if known, ok := e.sessions.Get(key); ok {
		return known
	}
	known, _, _ := e.sessions.PeekOrAdd(key, s) // another request may have come first
	return cmp.Or(known, s)
}

// cancel ends the call that a notification names, with no answer.
func (e *Endpoint) cancel(key sessionKey, params json.RawMessage) {
	var named mcp.CancelledParams
	_ = json.Unmarshal(params, &named) // the protocol has a malformed one ignored
	id, _ := jsonrpc.MakeID(named.RequestID)
	if cancel, ok := e.running.Load(callKey{key, id}); ok {
		(*cancel.(*context.CancelFunc))()
	}
}
