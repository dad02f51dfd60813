package keymap

import (
	"context"
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

// mockServer answers each request that has a reply with zeros, after spoil has had its way. A void request's reply starts empty.
func mockServer(conn net.Conn, setup []byte, spoil func(request, reply []byte) []byte) {
	defer conn.Close()
	out := make(chan []byte, 1<<16)
	defer close(out)
	go func() {
		for message := range out {
			_, _ = conn.Write(message)
		}
	}()
	_, err := io.ReadFull(conn, make([]byte, 12))
	out <- setup
	for sequence := uint16(1); err == nil; sequence++ {
		request := make([]byte, 4)
		if _, err = io.ReadFull(conn, request); err == nil {
			request = append(request, make([]byte, 4*int(xgb.Get16(request[2:]))-4)...)
			_, err = io.ReadFull(conn, request[4:])
		}
		reply := make([]byte, 40)
		reply[0], reply[4], reply[8], reply[9] = 1, 2, 1, firstExtension
		xgb.Put16(reply[2:], sequence)
		if checkFor(request) == nil {
			reply = reply[:0]
		}
		if reply = spoil(request, reply); len(reply) > 0 {
			out <- reply
		}
	}
}

func TestABrokenServerFailsOnlyItsOwnConnection(t *testing.T) {
	setupWith := func(screens byte, words uint16) []byte {
		info := xproto.SetupInfo{Status: 1, ProtocolMajorVersion: 11, Length: words, ResourceIdMask: 0xFFFF, RootsLen: screens, MinKeycode: 8, MaxKeycode: 255, Roots: make([]xproto.ScreenInfo, screens)}
		return append(info.Bytes(), make([]byte, 80)...)[:8+4*words]
	}
	good := setupWith(1, 18)
	at := func(opcode byte, change func(reply []byte) []byte) func(request, reply []byte) []byte {
		return func(request, reply []byte) []byte {
			if request[0] == opcode {
				return change(reply)
			}
			return reply
		}
	}
	set := func(values map[int]byte) func([]byte) []byte {
		return func(reply []byte) []byte {
			for i, value := range values {
				reply[:40][i] = value
			}
			return reply[:40]
		}
	}
	untouched := func(_, reply []byte) []byte { return reply }
	flood := func(reply []byte) []byte {
		for range 20_000 {
			reply = append(reply, xproto.SelectionRequestEvent{}.Bytes()...)
		}
		return append(reply, 1)
	}
	for name, c := range map[string]struct {
		setup []byte
		spoil func(request, reply []byte) []byte
	}{
		"nothing wrong":             {good, untouched},
		"a short greeting":          {setupWith(1, 1), untouched},
		"no screen":                 {setupWith(0, 18), untouched},
		"a long refusal":            {[]byte{0, 255, 11, 0, 0, 0, 0, 0}, untouched},
		"a reply of 16 GiB":         {good, at(16, set(map[int]byte{7: 0xC0}))},
		"a reply to no request":     {good, at(16, set(map[int]byte{3: 9}))},
		"a reply to a void request": {good, at(2, set(nil))},
		"a long property":           {good, at(20, set(map[int]byte{1: 32, 17: 1}))},
		"a short keymap":            {good, at(44, func(r []byte) []byte { r[4] = 0; return r[:32] })},
		"a large cursor":            {good, at(firstExtension, set(map[int]byte{13: 1, 15: 1}))},
		"a flood of pastes":         {good, at(44, flood)},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				near, far := net.Pipe()
				go mockServer(far, c.setup, c.spoil)
				ctx, cancel := context.WithTimeout(t.Context(), time.Second)
				defer cancel()
				d, err := Open(ctx, near, nil)
				if err == nil {
					defer d.Close()
					if _, err = d.Keymap(ctx); err == nil {
						_, err = d.DragState(ctx)
					}
				}
				if (err == nil) != (name == "nothing wrong") {
					t.Errorf("got %v", err)
				}
			})
		})
	}
}
