package server

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/screens"
	"github.com/screenrelay/screenrelay/app/internal/server/api"
)

const (
	// requestTimeout bounds the arrival of a request, WebSocket handshakes
	// included. For the answer, see stallTimeout.
	requestTimeout = 10 * time.Second
	idleTimeout    = 2 * time.Minute
	maxHeaderBytes = 32 << 10
	drainTimeout   = 2 * time.Second
)

// serveHTTP serves until ctx ends and all handlers have returned.
func serveHTTP(ctx context.Context, l net.Listener, handler http.Handler, log *slog.Logger) error {
	requests, endRequests := context.WithCancelCause(context.Background())
	var running sync.RWMutex // read-locked by each handler: Shutdown does not wait for WebSockets
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !running.TryRLock() {
				panic(http.ErrAbortHandler)
			}
			defer running.RUnlock()
			handler.ServeHTTP(w, r)
		}),
		BaseContext:    func(net.Listener) context.Context { return requests },
		ConnContext:    api.WithConn,
		ConnState:      exemptWebSockets,
		ReadTimeout:    requestTimeout,
		IdleTimeout:    idleTimeout,
		MaxHeaderBytes: maxHeaderBytes,
		ErrorLog:       slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	stopped := make(chan error, 1)
	go func() { stopped <- server.Serve(l) }()
	var err error
	select {
	case err = <-stopped:
	case <-ctx.Done():
	}

	endRequests(screens.ErrShutdown)
	drain, cancel := context.WithTimeout(context.Background(), drainTimeout)
	defer cancel()
	if server.Shutdown(drain) != nil {
		server.Close()
	}
	l.Close() // in case Serve had not begun
	running.Lock()
	return err
}
