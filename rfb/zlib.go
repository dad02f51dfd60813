package rfb

import (
	"errors"
	"io"

	"github.com/klauspost/compress/flate"
)

const zlibWindow = 32 << 10

// zlibStream is a compressed stream that runs on from one rectangle to the
// next. Each rectangle ends on a flush, so all that carries over is the window
// of recent output, and the decompressor itself can be shared.
type zlibStream struct {
	begun  bool
	window []byte
}

func (z *zlibStream) reset() { z.begun, z.window = false, z.window[:0] }

// inflate returns what one rectangle's data holds, at most limit bytes, in s.
func (z *zlibStream) inflate(data []byte, limit int, s *scratch) ([]byte, error) {
	if !z.begun && len(data) > 0 {
		if !hasZlibHeader(data) {
			return nil, malformed("compressed data lacks a zlib header")
		}
		z.begun, data = true, data[2:]
	}
	plain, err := s.inflate(data, z.window, limit+1)
	if err != nil {
		return nil, malformed("compressed data: %v", err)
	}
	if len(plain) > limit {
		return nil, malformed("compressed data holds more than the %d bytes its rectangle can use", limit)
	}
	z.remember(plain)
	return plain, nil
}

func (z *zlibStream) remember(plain []byte) {
	plain = plain[max(0, len(plain)-zlibWindow):]
	keep := min(len(z.window), zlibWindow-len(plain))
	z.window = append(append(z.window[:0], z.window[len(z.window)-keep:]...), plain...)
}

// hasZlibHeader follows RFC 1950 §2.2: deflate, no preset dictionary, and a valid check.
func hasZlibHeader(b []byte) bool {
	return len(b) >= 2 && b[0]&0x0F == 8 && b[1]&0x20 == 0 && (int(b[0])<<8|int(b[1]))%31 == 0
}

// inflate decompresses until data runs out or has yielded limit bytes.
func (s *scratch) inflate(data, window []byte, limit int) ([]byte, error) {
	s.source.Reset(data)
	if s.inflater == nil {
		s.inflater = flate.NewReader(&s.source)
	}
	if err := s.inflater.(flate.Resetter).Reset(&s.source, window); err != nil {
		return nil, err
	}
	s.bounded = io.LimitedReader{R: s.inflater, N: int64(limit)}
	s.plain.Reset()
	if _, err := s.plain.ReadFrom(&s.bounded); err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, err
	}
	return s.plain.Bytes(), nil
}
