// Package keepalive keeps proxies from closing a quiet connection, and notices a peer that has vanished.
package keepalive

import (
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"
)

// Every is the longest that a connection is left quiet. Common proxies allow 30 to 60 s.
const Every = 15 * time.Second

// Ping pings a WebSocket until stop is called. It asks for no pong, since many clients answer only while they read.
func Ping(conn *websocket.Conn) (stop func()) {
	return repeat(func() bool {
		// No deadline: a write that times out ends the connection, and a slow peer must stay.
		return conn.WriteControl(websocket.PingMessage, nil, time.Time{}) == nil
	})
}

// repeat calls f after each pause of Every, until it returns false or stop is called. It costs no goroutine meanwhile.
func repeat(f func() (again bool)) (stop func()) {
	var stopped atomic.Bool
	var timer *time.Timer
	timer = time.AfterFunc(time.Hour, func() {
		if f() && !stopped.Load() {
			timer.Reset(Every)
		}
	})
	timer.Reset(Every) // only now, so that the function is ordered after the assignment
	return func() {
		stopped.Store(true)
		timer.Stop()
	}
}
