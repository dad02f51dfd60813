package server

import (
	"errors"
	"net"
	"net/http"
	"os"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyAClientThatStopsReadingLosesItsAnswer(t *testing.T) {
	for name, c := range map[string]struct {
		readEvery time.Duration
		prepare   func(net.Conn)
		fails     bool
		after     time.Duration
	}{
		"slow":        {20 * time.Second, func(net.Conn) {}, false, 200 * time.Second},
		"stuck":       {time.Hour, func(net.Conn) {}, true, stallTimeout},
		"a WebSocket": {time.Hour, func(c net.Conn) { exemptWebSockets(c, http.StateHijacked) }, false, 10 * time.Hour},
		"cut off": {time.Second, func(c net.Conn) {
			time.AfterFunc(2500*time.Millisecond, func() { _ = c.SetWriteDeadline(time.Now()) })
		}, true, 2500 * time.Millisecond},
	} {
		synctest.Test(t, func(t *testing.T) {
			client, raw := net.Pipe()
			conn, began := &stallConn{Conn: raw}, time.Now()
			c.prepare(conn)
			go func() {
				for tick := time.Tick(c.readEvery); ; {
					select {
					case <-tick:
						_, _ = client.Read(make([]byte, 1))
					case <-t.Context().Done():
						return
					}
				}
			}()
			defer client.Close()
			_, err := conn.Write(make([]byte, 10))
			if errors.Is(err, os.ErrDeadlineExceeded) != c.fails || time.Since(began) != c.after {
				t.Errorf("%s: %v after %v", name, err, time.Since(began))
			}
		})
	}
}
