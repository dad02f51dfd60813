package load

import "github.com/gorilla/websocket"

// A Line carries a built-in viewer's messages.
type Line interface {
	Receive() ([]byte, error)
	Send([]byte) error
	Close() error
}

// SocketLine is the WebSocket alone.
type SocketLine struct{ *websocket.Conn }

func (l SocketLine) Receive() ([]byte, error) {
	_, message, err := l.ReadMessage()
	return message, err
}

func (l SocketLine) Send(message []byte) error {
	return l.WriteMessage(websocket.BinaryMessage, message)
}
