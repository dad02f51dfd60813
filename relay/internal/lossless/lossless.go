// Package lossless encodes a rectangle of pixels exactly, as the payload of a self-contained Tight rectangle.
package lossless

import (
	"bytes"
	"sync"

	"github.com/klauspost/compress/zlib"
)

// minDeflated is the plain length from which Tight data is compressed.
const minDeflated = 12

// Piece is an encoded rectangle.
type Piece struct {
	// Palette lists the colours. One colour is a fill, with no Data. With two, the plain data has a bit for each
	// pixel, leftmost in the high bit and rows padded to bytes; with up to 256, a byte. Nil means R, G, B bytes.
	Palette []uint32
	// Data is the plain data if that is under 12 bytes, else a fresh zlib stream that ends in a sync flush.
	Data []byte
}

var writers = sync.Pool{New: func() any { return zlib.NewWriter(nil) }}

// Encode encodes h rows of w pixels (0x00RRGGBB) that start stride apart in pix. It is safe for concurrent use.
func Encode(pix []uint32, stride, w, h int) Piece {
	index := map[uint32]byte{}
	var palette []uint32
	var plain, rgb []byte
	for y := range h {
		for _, p := range pix[y*stride:][:w] {
			i, ok := index[p]
			if !ok && len(palette) <= 256 {
				i = byte(len(palette))
				index[p], palette = i, append(palette, p)
			}
			plain, rgb = append(plain, i), append(rgb, byte(p>>16), byte(p>>8), byte(p))
		}
	}
	switch {
	case len(palette) == 1:
		return Piece{Palette: palette}
	case len(palette) == 2:
		bits := make([]byte, (w+7)/8*h)
		for i, b := range plain {
			bits[i/w*((w+7)/8)+i%w/8] |= b << (7 - i%w%8)
		}
		return Piece{palette, Deflate(bits)}
	case len(palette) <= 256:
		return Piece{palette, Deflate(plain)}
	}
	return Piece{Data: Deflate(rgb)}
}

// Deflate turns pixels already packed in some format into what [Piece.Data] would hold.
func Deflate(plain []byte) []byte {
	if len(plain) < minDeflated {
		return bytes.Clone(plain)
	}
	var out bytes.Buffer
	z := writers.Get().(*zlib.Writer)
	defer writers.Put(z)
	z.Reset(&out)
	_, _ = z.Write(plain) // a bytes.Buffer takes every write
	_ = z.Flush()
	return out.Bytes()
}
