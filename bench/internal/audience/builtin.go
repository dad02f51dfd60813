package audience

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/gorilla/websocket"

	"github.com/screenrelay/screenrelay/bench/internal/load"
	"github.com/screenrelay/screenrelay/internal/rig/rtcclient"
	"github.com/screenrelay/screenrelay/internal/rtc"
)

// The types of message in docs/protocol.md that a watcher needs.
const (
	typePicture, typePainted = 0x01, 0x02
	typeHeartbeat, typePulse = 0x10, 0x20
)

// A page is the built-in viewer's side of a session.
type page struct {
	*Viewer
	line    load.Line
	surface surface
	upTo    uint32            // every picture up to this one is applied
	beyond  map[uint32]bool   // those applied after it
	waiting map[uint32][]byte // those that must follow others
	beat    uint64
	pulsed  time.Time
}

func (v *Viewer) openBuiltin(ctx context.Context) (watch func() error, err error) {
	socket, _, err := websocket.DefaultDialer.DialContext(ctx, v.Address, nil)
	if err != nil {
		return nil, err
	}
	socket.SetPingHandler(func(string) error { return nil }) // a pong that a stall made late would end the connection
	p := &page{Viewer: v, line: load.SocketLine{Conn: socket}, beyond: map[uint32]bool{}, waiting: map[uint32][]byte{}}
	p.surface.Picture = &v.shown
	if v.Over == BuiltinWebRTC {
		if p.line, err = rtcclient.Upgrade(context.WithoutCancel(ctx), socket); err != nil {
			return nil, err
		}
	}
	v.hangUp = p.line.Close
	return p.watch, nil
}

func (p *page) watch() error {
	for {
		message, err := p.line.Receive()
		if err == nil {
			err = p.handle(message[0], message[1:])
		}
		if err != nil {
			return err
		}
	}
}

func (p *page) handle(kind byte, body []byte) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch kind {
	case typePicture:
		if number := binary.BigEndian.Uint32(body); !p.applied(number) {
			p.waiting[number] = body[4:]
		}
		return p.applyWaiting()
	case typeHeartbeat:
		if beat := binary.BigEndian.Uint64(body); beat > p.beat {
			p.beat, p.live = beat, body[8] == 0
		}
		if time.Since(p.pulsed) > 400*time.Millisecond {
			p.pulsed = time.Now()
			return p.line.Send(binary.BigEndian.AppendUint64([]byte{typePulse}, p.beat))
		}
	case rtc.TypeReport:
		var report rtc.Report
		defer func() { p.onWebRTC = report.Transport == "webrtc" }()
		return json.Unmarshal(body, &report)
	}
	return nil
}

func (p *page) applied(number uint32) bool { return number <= p.upTo || p.beyond[number] }

// applyWaiting needs one pass, as a picture follows only earlier ones.
func (p *page) applyWaiting() (err error) {
	for _, number := range slices.Sorted(maps.Keys(p.waiting)) {
		in, ready := fields(p.waiting[number]), true
		for range in.number(1) {
			ready = p.applied(uint32(in.number(4))) && ready
		}
		if !ready {
			continue
		}
		for len(in) > 0 && !p.Blind && err == nil {
			err = p.surface.apply(&in)
		}
		delete(p.waiting, number)
		for p.beyond[number] = true; p.beyond[p.upTo+1]; p.upTo++ {
			delete(p.beyond, p.upTo+1)
		}
		err = errors.Join(err, p.line.Send(append(binary.BigEndian.AppendUint32([]byte{typePainted}, number), 0)))
	}
	return err
}
