package api

import (
	"context"
	"maps"
	"net"
	"net/http"
	"sync/atomic"
	"time"
)

// An answer is sent as it is written. Its header counts only from the first Write, so that it can still become a refusal.
type answer struct {
	ctx    context.Context
	conn   net.Conn
	w      http.ResponseWriter
	header http.Header
	begun  atomic.Bool
}

func (a *answer) Write(p []byte) (int, error) {
	if !a.begun.Swap(true) {
		maps.Copy(a.w.Header(), a.header)
	}
	if a.ctx.Err() != nil {
		return 0, context.Cause(a.ctx)
	}
	return flushed{a.w}.Write(p)
}

// interrupt frees a Write that is blocked when the context ends.
func (a *answer) interrupt() {
	if a.begun.Load() {
		_ = a.conn.SetWriteDeadline(time.Now()) // fails only if it has ended already
	}
}
