package transports

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"github.com/screenrelay/screenrelay/transports/internal/socket"
)

var sourceDialer = websocket.Dialer{
	Proxy:            http.ProxyFromEnvironment,
	HandshakeTimeout: 10 * time.Second,
	ReadBufferSize:   64 << 10,
	Subprotocols:     []string{"binary"}, // older websockify insists on it
}

func dialWebSocket(ctx context.Context, target url.URL) (io.ReadWriteCloser, error) {
	request := http.Request{Header: http.Header{}}
	if user := target.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
		target.User = nil
	}
	conn, response, err := sourceDialer.DialContext(ctx, target.String(), request.Header)
	if response != nil {
		defer response.Body.Close()
	}
	if errors.Is(err, websocket.ErrBadHandshake) {
		return nil, upgradeRefusal(response)
	}
	if err != nil {
		return nil, err
	}
	// The library gives a pong one second, and a process that stalls past it loses the connection.
	conn.SetPingHandler(func(data string) error {
		return conn.WriteControl(websocket.PongMessage, []byte(data), time.Now().Add(time.Minute))
	})
	return &webSocketUpstream{Stream: socket.NewStream(conn)}, nil
}

// upgradeRefusal quotes another relay's explanation. Other servers' pages and
// status lines are left out, as they tend to repeat the URL with its token.
func upgradeRefusal(response *http.Response) error {
	status := fmt.Sprintf("HTTP %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	var body struct{ Code, Message string }
	if json.NewDecoder(response.Body).Decode(&body) == nil && body.Code != "" && body.Message != "" {
		return fmt.Errorf("refused with %s: %s", status, body.Message)
	}
	return fmt.Errorf("answered %s instead of opening a WebSocket; check the URL's path and credentials", status)
}

// webSocketUpstream joins a server's messages into the byte stream of RFB.
type webSocketUpstream struct {
	*socket.Stream
	writing sync.Mutex
}

func (u *webSocketUpstream) Write(p []byte) (int, error) {
	u.writing.Lock()
	defer u.writing.Unlock()
	return u.Stream.Write(p)
}

func (u *webSocketUpstream) Close() error { return u.Conn.Close() }
