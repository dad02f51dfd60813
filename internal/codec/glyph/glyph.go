// Package glyph encodes text losslessly for the built-in viewer: it sends each glyph's pixels once, and after that only its id.
//
// A picture is split into a flat background and the ink on it (background.go), and the ink is cut into lines and glyphs
// (cut.go). Glyphs get ids in a dictionary that all viewers of a screen share (dictionary.go). A piece holds only ids and
// positions (piece.go), so its bytes suit every viewer, and each is sent the definitions that it lacks (tracker.go, define.go).
// Both are arithmetic coded (coder.go).
//
// Package patch tries this codec first, and falls back on package lossless. The format is not standard: a change needs the same
// change in the viewer's picture/ folder and in internal/rig/glyphreader.
package glyph

import (
	"image"
	"sync"
)

const (
	// Margin is how far around an area Encode would like to see, so as to recognise the glyphs that its edges cut.
	Margin = 16
	// MinPixels is the smallest area that is worth trying: a few typed characters are not.
	MinPixels = 2048
)

// A Piece is an encoded rectangle. It is immutable.
type Piece struct {
	Data []byte
	// Novelty is about how many bytes it takes to define the glyphs that this piece was the first to use.
	Novelty int

	generation *generation
	uses       []*entry
}

// Generation is the number of the dictionary generation whose glyphs the piece names.
func (p *Piece) Generation() uint32 { return p.generation.number }

// encoder is the scratch space of one call.
type encoder struct {
	layers
	cutter
	writer pieceWriter
}

var encoders = sync.Pool{New: func() any { return new(encoder) }}

// Encode encodes an area of the picture pix, which has rows of width pixels (0x00RRGGBB).
// It returns nil if the area does not look like text.
func (d *Dictionary) Encode(pix []uint32, width int, area image.Rectangle) *Piece {
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	if !e.separate(pix, width, area) || !e.cut(&e.layers) {
		return nil
	}
	piece := d.enter(e.instances, e.shapes)
	if piece != nil {
		e.writer.write(piece, e)
	}
	return piece
}
