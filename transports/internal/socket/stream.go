package socket

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/gorilla/websocket"
)

// A Stream carries bytes over a WebSocket. One goroutine may read while another writes.
type Stream struct {
	Conn    *websocket.Conn
	message io.Reader

	ended context.Context // its cause says why
	end   context.CancelCauseFunc
}

// NewStream takes over all reading and writing of conn's messages.
func NewStream(conn *websocket.Conn) *Stream {
	ended, end := context.WithCancelCause(context.Background())
	return &Stream{Conn: conn, ended: ended, end: end}
}

// Read joins the messages into one run of bytes.
func (s *Stream) Read(p []byte) (n int, err error) {
	for n == 0 && err == nil && len(p) > 0 {
		if s.message == nil {
			if _, s.message, err = s.Conn.NextReader(); err != nil {
				break
			}
		}
		if n, err = s.message.Read(p); errors.Is(err, io.EOF) {
			s.message, err = nil, nil
		}
	}
	if err != nil {
		s.end(err)
	}
	return n, err
}

// ReadMessage appends the next message to buffer, and refuses one of more than limit bytes.
func (s *Stream) ReadMessage(buffer *bytes.Buffer, limit int64) error {
	s.Conn.SetReadLimit(limit)
	_, message, err := s.Conn.NextReader()
	if err == nil {
		_, err = buffer.ReadFrom(message)
	}
	if errors.Is(err, websocket.ErrReadLimit) {
		err = fmt.Errorf("received a message over the limit of %d bytes", limit)
	}
	if err != nil {
		s.end(err)
	}
	return err
}

// Write sends p as one message. After a close frame it fails with the reason for that frame,
// so the reader and the writer report the same cause, whichever is first.
func (s *Stream) Write(p []byte) (int, error) {
	err := s.Conn.WriteMessage(websocket.BinaryMessage, p)
	if errors.Is(err, websocket.ErrCloseSent) {
		<-s.ended.Done() // the library sends the frame from inside a read, just before that read fails
		err = context.Cause(s.ended)
	}
	if err != nil {
		return 0, err
	}
	return len(p), nil
}
