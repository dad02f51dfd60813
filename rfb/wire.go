package rfb

import (
	"bufio"
	"encoding/binary"
	"errors"
	"image"
	"io"
	"strings"
)

// reader reads the protocol's big-endian fields. Its first error sticks and
// later fields read as zero, so a message is parsed field by field and err is
// checked once, before anything acts on it.
type reader struct {
	buf *bufio.Reader
	err error
}

// fail records err unless an earlier error, its likely cause, is already there.
func (r *reader) fail(err error) {
	if r.err != nil {
		return
	}
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	r.err = err
}

// messageType reads a message's first byte, the one place where the stream may end cleanly.
func (r *reader) messageType() (kind uint8) {
	if r.err == nil {
		kind, r.err = r.buf.ReadByte()
	}
	return kind
}

// result is what Receive reports: a bare io.EOF for a clean end.
func (r *reader) result() error {
	if errors.Is(r.err, io.EOF) {
		return io.EOF
	}
	return named(r.err)
}

var zeros [4]byte

// field returns the next n bytes, at most 4, valid until the next read.
func (r *reader) field(n int) []byte {
	if r.err != nil {
		return zeros[:n]
	}
	b, err := r.buf.Peek(n)
	if err != nil {
		r.fail(err)
		return zeros[:n]
	}
	r.skip(n)
	return b
}

func (r *reader) u8() uint8   { return r.field(1)[0] }
func (r *reader) flag() bool  { return r.u8() != 0 }
func (r *reader) u16() uint16 { return binary.BigEndian.Uint16(r.field(2)) }
func (r *reader) u32() uint32 { return binary.BigEndian.Uint32(r.field(4)) }

func (r *reader) point() image.Point {
	return image.Pt(int(r.u16()), int(r.u16()))
}

func (r *reader) rect() image.Rectangle {
	at := r.point()
	return image.Rectangle{Min: at, Max: at.Add(r.point())}
}

func (r *reader) skip(n int) {
	if r.err == nil {
		_, err := r.buf.Discard(n)
		r.fail(err)
	}
}

// fill reads len(b) bytes into b and returns it. Large reads bypass the buffer.
func (r *reader) fill(b []byte) []byte {
	if r.err == nil {
		_, err := io.ReadFull(r.buf, b)
		r.fail(err)
	}
	return b
}

// text reads a string that follows its 32-bit length.
func (r *reader) text(what string) string {
	n := r.u32()
	if n > maxString {
		r.fail(tooLarge(what, int64(n), maxString))
		return ""
	}
	return strings.ToValidUTF8(string(r.fill(make([]byte, n))), "\uFFFD")
}

func appendU16(dst []byte, v int) []byte    { return binary.BigEndian.AppendUint16(dst, uint16(v)) }
func appendU32(dst []byte, v uint32) []byte { return binary.BigEndian.AppendUint32(dst, v) }

func appendFlag(dst []byte, on bool) []byte {
	if on {
		return append(dst, 1)
	}
	return append(dst, 0)
}

func appendPoint(dst []byte, p image.Point) []byte {
	return appendU16(appendU16(dst, p.X), p.Y)
}

func appendRect(dst []byte, r image.Rectangle) []byte {
	return appendPoint(appendPoint(dst, r.Min), r.Size())
}

func appendText(dst []byte, s string) []byte {
	return append(appendU32(dst, uint32(len(s))), s...)
}
