// Package glyph is the built-in viewer's lossless codec for text, which sends each shape once and names it after that.
//
// A picture is split into flat paper and the ink on it (paper.go), and the ink is cut into lines and glyphs (cut.go).
// Glyphs are numbered in a dictionary that all viewers of a screen share (dictionary.go). A piece holds only numbers
// and places (piece.go), so its bytes suit every viewer. Each viewer is sent the definitions that it lacks
// (memory.go, define.go). Pieces and definitions are both arithmetic coded (coder.go).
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
	sheet
	cutter
	writer pieceWriter
}

var encoders = sync.Pool{New: func() any { return new(encoder) }}

// Encode encodes an area of the picture pix, which has rows of width pixels (0x00RRGGBB).
// It returns nil if the area does not look like text.
func (d *Dictionary) Encode(pix []uint32, width int, area image.Rectangle) *Piece {
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	if !e.separate(pix, width, area) || !e.cut(&e.sheet) {
		return nil
	}
	piece := d.enter(e.marks, e.shapes)
	if piece != nil {
		e.writer.write(piece, e)
	}
	return piece
}
