package socket

import (
	"errors"
	"io"

	"github.com/gorilla/websocket"
)

// A Stream reads a WebSocket's messages as one run of bytes. It is for one goroutine.
type Stream struct {
	Conn    *websocket.Conn
	message io.Reader
}

func (s *Stream) Read(p []byte) (n int, err error) {
	for n == 0 && err == nil && len(p) > 0 {
		if s.message == nil {
			if _, s.message, err = s.Conn.NextReader(); err != nil {
				return 0, err
			}
		}
		if n, err = s.message.Read(p); errors.Is(err, io.EOF) {
			s.message, err = nil, nil
		}
	}
	return n, err
}
