package chromium

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/gorilla/websocket"

	"github.com/screenrelay/screenrelay/app/internal/desktop/proc"
)

const (
	portPollEvery = 50 * time.Millisecond
	askPatience   = 2 * time.Second
)

// keepPort serves a browser through its DevTools port. Ending it leaves the browser running.
func (p Profile) keepPort(ctx context.Context, browser proc.ID) error {
	only := flock.New(p.file("devtools.lock")) // a second hub would not know the first one's commands
	defer only.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for began := time.Now(); ; time.Sleep(portPollEvery) {
		socket, err := p.dialPort(ctx, only)
		if err == nil {
			context.AfterFunc(ctx, func() { socket.Close() })
			return p.serve(port{socket}, time.Time{})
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
	address := p.endpoint(ctx, p.Process())
	if address == "" {
		return nil, errors.New("the browser opened no DevTools port")
	}
	socket, response, err := (&websocket.Dialer{HandshakeTimeout: startPatience}).DialContext(ctx, address, nil)
	if err != nil {
		return nil, err
	}
	return socket, response.Body.Close()
}

// endpoint returns the URL of a browser's DevTools WebSocket, or "". It goes by the process, since DevToolsActivePort
// may have been deleted, or be an earlier browser's or a copy of another's.
func (p Profile) endpoint(ctx context.Context, browser proc.ID) string {
	listeners, err := browser.Listeners()
	if errors.Is(err, fs.ErrPermission) { // another user's browser leaves only the file
		text, _ := os.ReadFile(p.file(portFile))
		if lines := strings.Fields(string(text)); len(lines) == 2 { // the port, and the path
			return "ws://" + net.JoinHostPort("127.0.0.1", lines[0]) + lines[1]
		}
	}
	for _, listener := range listeners {
		host := listener.String()
		if listener.Addr().Unmap().IsUnspecified() {
			host = net.JoinHostPort("127.0.0.1", strconv.Itoa(int(listener.Port())))
		}
		if path := webSocketPath(ctx, host); path != "" {
			return "ws://" + host + path
		}
	}
	return ""
}

func webSocketPath(ctx context.Context, host string) string {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+host+"/json/version", nil)
	if err != nil {
		return ""
	}
	direct := http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: askPatience}
	response, err := direct.Do(request)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	var version struct{ WebSocketDebuggerURL string }
	_ = json.NewDecoder(io.LimitReader(response.Body, 64<<10)).Decode(&version) // anything else has no URL
	address, err := url.Parse(version.WebSocketDebuggerURL)
	if err != nil {
		return ""
	}
	return address.Path
}

// port is a devtools.Transport.
type port struct{ *websocket.Conn }

func (p port) Read() ([]byte, error) {
	_, message, err := p.ReadMessage()
	return message, err
}

func (p port) Write(message []byte) error { return p.WriteMessage(websocket.TextMessage, message) }
