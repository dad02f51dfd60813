package packed

import "time"

// effort estimates how long a Decoder takes, on a modest core, for what has been written since a key picture. Counting in
// place of timing gives the same file on any machine.
type effort struct{ key, spent time.Duration }

const (
	// maxEffort leaves half of the 300 ms within which any moment should be found to slower machines, and to writing a PNG.
	maxEffort = 120 * time.Millisecond
	// A very large screen would otherwise be all key pictures.
	minKeysWorth = 3

	perOp, perGlyph, perCodedByte = 2 * time.Microsecond, 150 * time.Nanosecond, 250 * time.Nanosecond
)

// perKilopixel is by verb.
var perKilopixel = [...]time.Duration{
	shelve: 600, move: 200, unshelve: 250, text: 200, graphic: 4000, photo: 9000, still: 20000,
}

func (e *effort) add(o op) {
	e.spent += perOp + perKilopixel[o.verb]*time.Duration(o.rect.Dx()*o.rect.Dy())/1000
}

func (e *effort) addGlyphs(n int) { e.spent += perGlyph * time.Duration(n) }

func (e *effort) addCoded(bytes int) { e.spent += perCodedByte * time.Duration(bytes) }

func (e *effort) due() bool { return e.spent > max(maxEffort, minKeysWorth*e.key) }
