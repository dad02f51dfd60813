// Package audience simulates viewers on every transport. Unlike those of package load they decode as they go,
// so they can watch for any length of time and still tell whether their picture is exact.
package audience

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http/httptrace"
	"slices"
	"sync"

	"github.com/screenrelay/screenrelay/rfb"
)

// A Transport is a way to reach the relay.
type Transport string

// The transports.
const (
	RFBSocket        Transport = "rfb_socket"
	RFBWebSocket     Transport = "rfb_websocket"
	BuiltinWebSocket Transport = "websocket"
	BuiltinWebRTC    Transport = "webrtc"
)

// Transports lists them all.
var Transports = []Transport{RFBSocket, RFBWebSocket, BuiltinWebSocket, BuiltinWebRTC}

// Seat says how a viewer reaches its screen.
type Seat struct {
	Over    Transport
	Address string // a source for stock viewers; the view route's URL, with a ticket, for built-in ones
	Blind   bool   // it throws pictures away, which is cheaper
}

// A Viewer is one connection.
type Viewer struct {
	Seat
	// RFB sends a stock viewer's input.
	RFB *rfb.Client

	tcp    *net.TCPConn // nil on viewer.sock
	hangUp func() error
	ended  chan struct{}
	err    error // set before ended is closed

	mu       sync.Mutex // guards the rest
	shown    rfb.Picture
	deaf     bool
	onWebRTC bool
	live     bool
}

// Join connects a viewer, which lasts until Close or Reset.
func Join(ctx context.Context, seat Seat) (*Viewer, error) {
	v := &Viewer{Seat: seat, ended: make(chan struct{})}
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) {
		v.tcp, _ = got.Conn.(*net.TCPConn)
	}})
	open := v.openStock
	if v.Builtin() {
		open = v.openBuiltin
	}
	watch, err := open(ctx)
	if err != nil {
		return nil, fmt.Errorf("joining over %v: %w", seat.Over, err)
	}
	go func() {
		v.err = watch()
		close(v.ended)
	}()
	return v, nil
}

// Builtin reports whether the seat is for the built-in viewer's protocol.
func (s Seat) Builtin() bool {
	return s.Over == BuiltinWebSocket || s.Over == BuiltinWebRTC
}

// Err returns what ended the connection, if anything has.
func (v *Viewer) Err() error {
	select {
	case <-v.ended:
		return v.err
	default:
		return nil
	}
}

// Shows returns nil if the viewer is connected, and has these very pixels.
func (v *Viewer) Shows(want *rfb.Picture) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	switch {
	case v.Err() != nil:
		return fmt.Errorf("it lost its connection: %w", v.Err())
	case v.shown.Size != want.Size:
		return fmt.Errorf("its picture is %v, not %v", v.shown.Size, want.Size)
	case !slices.EqualFunc(v.shown.Pix, want.Pix, func(a, b uint32) bool { return (a^b)<<8 == 0 }):
		return errors.New("its pixels differ")
	}
	return nil
}

// OnWebRTC reports whether pictures take the data channel. They fall back to the WebSocket while it stalls.
func (v *Viewer) OnWebRTC() bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.onWebRTC
}

// ToldLive reports whether a built-in viewer's newest heartbeat called the screen live.
func (v *Viewer) ToldLive() bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.live
}

// Close hangs up without a word, which is not a hand-back.
func (v *Viewer) Close() {
	_ = v.hangUp()
	<-v.ended
}

// Reset ends the connection with a reset: by TCP's, or on a Unix socket by leaving bytes unread.
func (v *Viewer) Reset() {
	if v.tcp != nil {
		_ = v.tcp.SetLinger(0) // fails only if it has ended already
	} else {
		v.leaveUnread()
	}
	v.Close()
}
