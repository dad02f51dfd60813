package packed

import (
	"image"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/screenrelay/screenrelay/internal/codec/glyph"
)

const (
	maxSide = 64
	// maxShapes and maxFontPixels bound what is remembered since a key picture.
	maxShapes, maxFontPixels = 1 << 18, 8 << 20
)

// A shape is a glyph.
type shape struct {
	size    image.Point
	pix     []uint32 // each has the bit glyph.Opaque, or is 0
	descent int      // how far it first reached below a baseline
	tone    int
	// The green of the background, and of the ink that is furthest from it.
	paper, ink int
}

func green(pixel uint32) int { return int(pixel >> 8 & 0xFF) }

func (s *shape) findInk() {
	s.ink = s.paper
	for _, p := range s.pix {
		if p != 0 && abs(green(p)-s.paper) > abs(s.ink-s.paper) {
			s.ink = green(p)
		}
	}
}

func abs(v int) int { return max(v, -v) }

// A font holds the glyphs that have been defined since a key picture. Most are an earlier one in other colours, or nearly so,
// and name that as their model.
type font struct {
	shapes []shape
	pixels int
	bySize map[image.Point][]int32
	pen    pen

	more                          odds
	width, height, descent, model tally
	paper, ink, tone              tally
	sameTone, modelled            [2]odds

	// A writer's.
	ids      map[xxh3.Uint128]int32
	sketches map[image.Point][]sketch // as bySize
}

func newFont() *font {
	return &font{bySize: map[image.Point][]int32{}, ids: map[xxh3.Uint128]int32{}, sketches: map[image.Point][]sketch{}}
}

// hasRoomFor reports whether the limits hold even if every mark is a new glyph.
func (f *font) hasRoomFor(marks []glyph.Mark) bool {
	pixels := f.pixels
	for i := range marks {
		pixels += len(marks[i].Pix)
	}
	return len(f.shapes)+len(marks) <= maxShapes && pixels <= maxFontPixels
}

// crowded reports whether it is time to start afresh.
func (f *font) crowded() bool { return len(f.shapes) > maxShapes/4 || f.pixels > maxFontPixels/3 }

// idOf returns the id of a mark's glyph, which it defines if that is new.
func (f *font) idOf(c *coder, m *glyph.Mark) int {
	key := m.Key()
	id, known := f.ids[key]
	if !known {
		s := shape{size: m.Rect.Size(), pix: slices.Clone(m.Pix), descent: m.Rect.Max.Y - m.Baseline, tone: m.Tone(toneBits), paper: green(m.Background)}
		s.findInk()
		id = int32(len(f.shapes))
		alike, own := f.sketches[s.size], sketchOf(&s)
		f.ids[key], f.sketches[s.size] = id, append(alike, own)
		c.flag(&f.more, true)
		f.define(c, s, own.likest(alike))
	}
	return int(id)
}

func (f *font) finish(c *coder) []byte {
	c.flag(&f.more, false)
	return c.finish()
}

func (f *font) read(c *coder, definitions []byte) {
	for c.startReading(definitions); c.flag(&f.more, false); {
		f.define(c, shape{}, 0)
	}
}

// define codes a glyph. Its model is so many back among those of its size, or none for 0.
func (f *font) define(c *coder, s shape, back int) {
	var last shape
	if len(f.shapes) > 0 {
		last = f.shapes[len(f.shapes)-1]
	}
	s.size = image.Pt(1+c.number(&f.width, s.size.X-1), 1+c.number(&f.height, s.size.Y-1))
	f.pixels += s.size.X * s.size.Y
	require(max(s.size.X, s.size.Y) <= maxSide, "a glyph is too large")
	require(len(f.shapes) < maxShapes && f.pixels <= maxFontPixels, "it has too many glyphs")
	if c.reading {
		s.pix = make([]uint32, s.size.X*s.size.Y)
	}
	alike := f.bySize[s.size]
	var model *shape
	if len(alike) > 0 && c.flag(&f.modelled[one(len(s.pix) < 16)], back > 0) {
		back = 1 + c.number(&f.model, back-1)
		require(back <= len(alike), "a glyph's model was never defined")
		model = &f.shapes[alike[len(alike)-back]]
	}
	if c.flag(&f.sameTone[one(model == nil)], s.tone == last.tone && s.paper == last.paper) {
		s.tone, s.paper = last.tone, last.paper
	} else {
		s.tone, s.paper = c.number(&f.tone, s.tone)&(1<<toneBits-1), c.near(&f.paper, last.paper, s.paper)&0xFF
	}
	s.descent = c.signed(&f.descent, s.descent)
	if model != nil {
		guess := last.ink
		if model.tone == s.tone {
			guess = model.ink
		}
		s.ink = c.near(&f.ink, guess, s.ink) & 0xFF
	}
	f.pen.draw(c, &s, model)
	s.findInk()
	f.bySize[s.size], f.shapes = append(alike, int32(len(f.shapes))), append(f.shapes, s)
}
