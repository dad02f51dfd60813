// Package lossless encodes a rectangle of pixels exactly, as the payload of a self-contained Tight rectangle.
//
// It sees only pixels and keeps no state, because its output is cached and shared among viewers.
//
// Pixels are packed into plain bytes (palette.go, pack.go), the bytes are parsed into literals and matches by a
// search that knows about pixels and rows (match.go), and those are written as one deflate block (block.go).
// On text, knowing the layout saves both time and bytes over a general deflate.
package lossless

import (
	"bytes"
	"slices"
	"sync"
)

const (
	minDeflated = 12   // the plain length from which Tight data is compressed
	smallPiece  = 2048 // the most pixels that are worth encoding in two ways
)

type Piece struct {
	// Palette lists the colours. One colour is a fill, with no Data. With two, the plain data has a bit for each
	// pixel, leftmost in the high bit and rows padded to bytes; with up to 256, a byte. Nil means R, G, B bytes.
	Palette []uint32
	// Data is the plain data if that is under 12 bytes, else a fresh zlib stream that ends in a sync flush.
	Data []byte
}

// size is about what the piece takes on the wire.
func (p Piece) size() int { return 3*len(p.Palette) + len(p.Data) }

// encoder is the scratch space of one call.
type encoder struct {
	palette palette
	matcher matcher
	block   block
	plain   []byte
}

var encoders = sync.Pool{New: func() any { return new(encoder) }}

// Encode encodes h rows of w pixels (0x00RRGGBB) that start stride apart in pix; both sides are at least 1.
// It is safe for concurrent use, and equal pixels give equal bytes.
func Encode(pix []uint32, stride, w, h int) Piece {
	e := encoders.Get().(*encoder)
	piece := e.encode(picture{pix, stride, w, h})
	encoders.Put(e)
	return piece
}

// Deflate turns pixels already packed in some format into what [Piece.Data] would hold.
func Deflate(plain []byte) []byte {
	e := encoders.Get().(*encoder)
	copy(e.resize(len(plain)), plain)
	data := e.deflate(1, 1, nil)
	encoders.Put(e)
	return data
}

func (e *encoder) encode(p picture) Piece {
	if !e.palette.index(e.resize(p.w*p.h), p) {
		return e.encodeRGB(p)
	}
	piece := Piece{Palette: slices.Clone(e.palette.colours())}
	switch len(piece.Palette) {
	case 1:
	case 2:
		e.plain = packBits(e.plain, p.w)
		piece.Data = e.deflate(1, (p.w+7)/8, nil)
	default:
		piece.Data = e.deflate(1, p.w, piece.Palette)
		// A palette is sent uncompressed, so where it is much of a small piece, R, G, B may do better.
		if p.w*p.h <= smallPiece && 3*len(piece.Palette) > len(piece.Data)/2 {
			if rgb := e.encodeRGB(p); rgb.size() < piece.size() {
				return rgb
			}
		}
	}
	return piece
}

func (e *encoder) encodeRGB(p picture) Piece {
	packRGB(e.resize(3*p.w*p.h), p)
	return Piece{Data: e.deflate(3, 3*p.w, nil)}
}

// resize makes e.plain n bytes long, with slack after it for reading and writing whole words.
func (e *encoder) resize(n int) []byte {
	e.plain = slices.Grow(e.plain[:0], n+slack)[:n]
	return e.plain
}

// deflate compresses e.plain, whose pixels and rows take the given numbers of bytes. If those bytes are indices
// into palette, it may reorder the palette and renumber them.
func (e *encoder) deflate(pixel, row int, palette []uint32) []byte {
	if len(e.plain) < minDeflated {
		return bytes.Clone(e.plain)
	}
	return e.block.write(e.matcher.parse(e.plain, pixel, row), palette)
}
