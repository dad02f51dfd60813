package rfb_test

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"image"
	"io"
	"reflect"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"go.uber.org/goleak"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/rfb"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// wire spells a message without the package's help: an int is one byte, a
// string its bytes, and any other type is big-endian at its own size.
func wire(fields ...any) (b []byte) {
	for _, field := range fields {
		switch v := field.(type) {
		case int:
			b = append(b, byte(v))
		case string:
			b = append(b, v...)
		default:
			var err error
			if b, err = binary.Append(b, binary.BigEndian, v); err != nil {
				panic(err)
			}
		}
	}
	return b
}

type (
	u16 = uint16
	u32 = uint32
)

func rect(x, y, w, h u16, encoding rfb.Encoding, body ...any) []byte {
	return wire(x, y, w, h, encoding, wire(body...))
}

func update(rects ...[]byte) []byte { return wire(0, 0, u16(len(rects)), bytes.Join(rects, nil)) }

func extendedClipboard(kind int, flags u32, body ...any) []byte {
	return wire(kind, 0, 0, 0, int32(-4-len(wire(body...))), flags, wire(body...))
}

const nativeFormat = "\x20\x18\x00\x01\x00\xff\x00\xff\x00\xff\x10\x08\x00\x00\x00\x00"

func serverInit(size image.Point) []byte {
	return wire(u16(size.X), u16(size.Y), nativeFormat, u32(4), "desk")
}

func greeting(size image.Point) []byte { return wire("RFB 003.008\n", 1, 1, u32(0), serverInit(size)) }

const viewerGreeting = "RFB 003.008\n\x01\x01"

// script is a peer that says fixed bytes and records what it is told.
type script struct {
	io.Reader
	mu   sync.Mutex
	told []byte
}

func say(fields ...any) *script { return &script{Reader: bytes.NewReader(wire(fields...))} }

func (s *script) slowly() *script {
	s.Reader = iotest.OneByteReader(s.Reader)
	return s
}

func (s *script) Write(b []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.told = append(s.told, b...)
	return len(b), nil
}

func (s *script) take() (told []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	told, s.told = s.told, nil
	return told
}

var smallScreen = image.Pt(100, 80)

// clientOf connects to a server that says messages, a byte at a time.
func clientOf(t *testing.T, messages ...any) (*rfb.Client, *script) {
	t.Helper()
	server := say(greeting(smallScreen), wire(messages...)).slowly()
	client, err := rfb.NewClient(server, rfb.ClientConfig{})
	rig.Check(t, err)
	server.take()
	return client, server
}

func serverOf(t *testing.T, messages ...any) *rfb.Server {
	t.Helper()
	server, err := rfb.Accept(say(viewerGreeting, wire(messages...)).slowly(), rfb.ServerInit{Size: smallScreen})
	rig.Check(t, err)
	return server
}

func receiveAll(client *rfb.Client, canvas rfb.Canvas) (events []rfb.Event, err error) {
	for {
		event, err := client.Receive(canvas)
		if err != nil {
			return events, err
		}
		events = append(events, event)
	}
}

// play decodes messages, which must all be good.
func play(t *testing.T, messages ...any) (*rfb.Picture, []rfb.Event) {
	t.Helper()
	client, _ := clientOf(t, messages...)
	picture := rfb.NewPicture(client.Size())
	events, err := receiveAll(client, picture)
	wantError(t, err, io.EOF, "")
	return picture, events
}

func wantError(t *testing.T, err, kind error, words string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		t.Fatalf("got error %v, want %q mentioning %q", err, kind, words)
	}
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got  %+v\nwant %+v", got, want)
	}
}

// deflater is a zlib stream that is flushed after each piece.
type deflater struct {
	out bytes.Buffer
	w   *zlib.Writer
}

func (d *deflater) next(fields ...any) []byte {
	if d.w == nil {
		d.w = zlib.NewWriter(&d.out)
	}
	_, _ = d.w.Write(wire(fields...))
	_ = d.w.Flush()
	return bytes.Clone(d.out.Next(d.out.Len()))
}

func deflate(fields ...any) []byte { return new(deflater).next(fields...) }

// compact prefixes Tight's compact length.
func compact(data []byte) []byte {
	switch n := len(data); {
	case n < 1<<7:
		return wire(n, data)
	case n < 1<<14:
		return wire(n|0x80, n>>7, data)
	default:
		return wire(n|0x80, n>>7|0x80, n>>14, data)
	}
}

func zrle(w, h u16, tiles ...any) []byte {
	data := deflate(tiles...)
	return update(rect(0, 0, w, h, rfb.EncodingZRLE, u32(len(data)), data))
}
