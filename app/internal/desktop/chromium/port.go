package chromium

import (
	"context"
	"errors"
	"net"
	"os"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/gorilla/websocket"

	"github.com/screenrelay/screenrelay/app/internal/desktop/proc"
)

// keepPort serves a browser through its DevTools port. Ending it leaves the browser running.
func (p Profile) keepPort(ctx context.Context, browser proc.ID) error {
	only := flock.New(p.file("devtools.lock")) // a second hub would not know the first one's commands
	defer only.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for began := time.Now(); ; time.Sleep(2 * proc.PollEvery) {
		socket, err := p.dialPort(ctx, only)
		if err == nil {
			context.AfterFunc(ctx, func() { socket.Close() })
			return p.serve(port{socket})
		}
		if ctx.Err() != nil || time.Since(began) > startPatience || !browser.Alive() && !p.Process().Alive() {
			return err
		}
	}
}

func (p Profile) dialPort(ctx context.Context, only *flock.Flock) (*websocket.Conn, error) {
	if locked, err := only.TryLock(); !locked {
		return nil, errors.Join(errors.New("the browser has a keeper already"), err)
	}
	text, _ := os.ReadFile(p.file(portFile))
	lines := strings.Fields(string(text)) // the port, and the WebSocket's path
	if len(lines) != 2 || !p.Process().Alive() {
		return nil, errors.New("the browser opened no DevTools port")
	}
	address := "ws://" + net.JoinHostPort("127.0.0.1", lines[0]) + lines[1]
	socket, response, err := (&websocket.Dialer{HandshakeTimeout: startPatience}).DialContext(ctx, address, nil)
	if err != nil {
		return nil, err
	}
	return socket, response.Body.Close()
}

// port is a devtools.Transport.
type port struct{ *websocket.Conn }

func (p port) Read() ([]byte, error) {
	_, message, err := p.ReadMessage()
	return message, err
}

func (p port) Write(message []byte) error { return p.WriteMessage(websocket.TextMessage, message) }
