package mcpserver

import (
	"context"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/screenrelay/screenrelay/internal/keepalive"
)

// reportProgress tells a client that asks for progress how many seconds its call has taken, which lets it wait on.
func reportProgress(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		call, ok := request.(*mcp.CallToolRequest)
		if !ok || call.Params.GetProgressToken() == nil {
			return next(ctx, method, request)
		}
		var reporter sync.WaitGroup
		defer reporter.Wait() // no progress may follow the answer
		answered := make(chan struct{})
		defer close(answered)
		reporter.Go(func() {
			for began, beats := time.Now(), time.Tick(keepalive.Every); ; {
				select {
				case <-answered:
					return
				case <-beats:
					progress := &mcp.ProgressNotificationParams{ProgressToken: call.Params.GetProgressToken(), Progress: time.Since(began).Seconds()}
					_ = call.Session.NotifyProgress(ctx, progress) // fails only if the client has gone
				}
			}
		})
		return next(ctx, method, request)
	}
}
