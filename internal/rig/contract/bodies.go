package contract

import (
	"bytes"
	"io"
	"net/http"
	"sync"
)

// A body is checked as its caller reads it, so that the relay meets the same reader as without the check.

// watchWhole calls check once the body has been read to its end, which closing it does. One that breaks off is not checked.
func watchWhole(response *http.Response, check func(text []byte)) {
	if response.Request.Method != http.MethodHead {
		response.Body = &wholeBody{ReadCloser: response.Body, check: check}
	}
}

type wholeBody struct {
	io.ReadCloser
	text    []byte
	check   func([]byte)
	checked sync.Once
}

func (b *wholeBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if b.text = append(b.text, p[:n]...); err == io.EOF {
		b.checked.Do(func() { b.check(b.text) })
	}
	return n, err
}

func (b *wholeBody) Close() error {
	_, _ = io.Copy(io.Discard, b)
	return b.ReadCloser.Close()
}

// watchEvents calls check with each whole server-sent event that is read.
func watchEvents(response *http.Response, check func(kind string, data []byte)) {
	response.Body = &eventsBody{ReadCloser: response.Body, check: check}
}

type eventsBody struct {
	io.ReadCloser
	rest  []byte
	check func(kind string, data []byte)
}

func (b *eventsBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	events := bytes.Split(append(b.rest, p[:n]...), []byte("\n\n"))
	events, b.rest = events[:len(events)-1], events[len(events)-1]
	for _, event := range events {
		kind, data, _ := bytes.Cut(bytes.TrimPrefix(event, []byte("event: ")), []byte("\ndata: "))
		b.check(string(kind), data)
	}
	return n, err
}
