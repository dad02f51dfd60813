package api

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
)

// An innerTransport lets a call use other routes, with all their checks and no connection.
type innerTransport struct {
	routes http.Handler
	outer  *toolAnswer
}

type outerKey struct{}

// outer returns the answer of the call within which this one is made, if any. They share a connection and an account.
func (c *call) outer() (*toolAnswer, bool) {
	outer, within := c.r.Context().Value(outerKey{}).(*toolAnswer)
	return outer, within
}

// RoundTrip waits for the route's answer even if the request's context ends, since that says why it did.
func (t innerTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(context.WithValue(request.Context(), outerKey{}, t.outer))
	request = request.Clone(ctx)
	request.RemoteAddr = t.outer.delivery.r.RemoteAddr
	if request.Body == nil {
		request.Body = http.NoBody
	}
	body, pipe := io.Pipe()
	w := &innerAnswer{header: http.Header{}, pipe: pipe, begun: make(chan struct{})}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer func() { w.end(recover()) }()
		t.routes.ServeHTTP(w, request)
	}()
	<-w.begun
	stop := func() { cancel(); body.Close(); <-ended }
	return &http.Response{StatusCode: w.status, Status: http.StatusText(w.status), Body: innerBody{body, stop}}, nil
}

type innerBody struct {
	io.Reader
	stop func()
}

func (b innerBody) Close() error { b.stop(); return nil }

// An innerAnswer streams, since a file may be far larger than its reader wants.
type innerAnswer struct {
	header  http.Header
	pipe    *io.PipeWriter
	begun   chan struct{} // closed once status is set
	status  int
	written int64
}

func (w *innerAnswer) Header() http.Header { return w.header }

func (w *innerAnswer) WriteHeader(status int) {
	if w.status == 0 && status >= http.StatusOK {
		w.status = status
		close(w.begun)
	}
}

func (w *innerAnswer) Write(p []byte) (int, error) {
	w.WriteHeader(http.StatusOK)
	n, err := w.pipe.Write(p)
	w.written += int64(n)
	return n, err
}

// end fails the reader, as a connection would, if the route panicked or wrote less than it promised.
func (w *innerAnswer) end(panicked any) {
	promised, _ := strconv.ParseInt(w.header.Get("Content-Length"), 10, 64) // 0 if there is none
	switch {
	case panicked != nil:
		w.WriteHeader(http.StatusInternalServerError)
		w.pipe.CloseWithError(fmt.Errorf("%w: %v", io.ErrUnexpectedEOF, panicked))
	case w.written < promised:
		w.pipe.CloseWithError(io.ErrUnexpectedEOF)
	}
	w.WriteHeader(http.StatusOK)
	w.pipe.Close()
}
