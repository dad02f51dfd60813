package packed

import "time"

// Reaching a moment takes at most these two times. That leaves half of the 300 ms that it may take to slower machines, and to the PNG.
const (
	maxSkipping, maxDrawing = 95 * time.Millisecond, 55 * time.Millisecond
	// A very large screen would otherwise have nothing but whole pictures.
	minPicturesWorth = 3
)

// These are a Decoder's times on a modest core.
const (
	perBlock, perOp, perGlyph     = 3 * time.Microsecond, 2 * time.Microsecond, 150 * time.Nanosecond
	perDefinedPixel               = 15 * time.Nanosecond
	perDefinitionByte, perOpsByte = 100 * time.Nanosecond, 500 * time.Nanosecond
	perKilobyte                   = 1 * time.Microsecond
)

// perKilopixel is by verb.
var perKilopixel = [...]time.Duration{shelve: 600, move: 200, unshelve: 250, text: 200, graphic: 4000, photo: 9000, still: 20000}

// effort estimates how long a Decoder takes to skip from the last key picture, and to draw from the last whole one. Counting in
// place of timing gives the same file on any machine.
type effort struct {
	skipping, drawing time.Duration
	key, whole        time.Duration // how much of each was for that picture alone
}

func (e *effort) begin(h Header) {
	if h.Key {
		e.skipping = 0
	}
	if h.Whole {
		e.drawing = 0
	}
}

func (e *effort) add(o op) {
	e.drawing += perOp + perKilopixel[o.verb]*time.Duration(o.rect.Dx()*o.rect.Dy())/1000
}

func (e *effort) addText(glyphs, definedPixels int) {
	e.drawing += perGlyph * time.Duration(glyphs)
	e.skipping += perDefinedPixel * time.Duration(definedPixels)
}

// end takes the sizes of a block's parts, and of all of it.
func (e *effort) end(h Header, definitions, ops, block int) {
	e.skipping += perBlock + perDefinitionByte*time.Duration(definitions) + perKilobyte*time.Duration(block)/1000
	e.drawing += perOpsByte * time.Duration(ops)
	if h.Key {
		e.key = e.skipping
	}
	if h.Whole {
		e.whole = e.drawing
	}
}

func (e *effort) keyDue() bool   { return e.skipping > max(maxSkipping, minPicturesWorth*e.key) }
func (e *effort) wholeDue() bool { return e.drawing > max(maxDrawing, minPicturesWorth*e.whole) }
