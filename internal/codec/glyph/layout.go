package glyph

import (
	"image"

	"github.com/zeebo/xxh3"
)

// A Layout is an area cut into background and glyphs, for a caller that does its own coding. Places count from the area's corner.
type Layout struct {
	Stripes []Stripe // over black
	Marks   []Mark   // in reading order; those at the edge may reach outside
}

// A Mark is one occurrence of a glyph.
type Mark struct {
	Rect       image.Rectangle
	Pix        []uint32 // rows of pixels that have the bit Opaque, or are 0
	Background uint32   // a colour next to it
	Starts     bool     // it is the first of its line
	Baseline   int      // of its line
}

// Key is the same for marks of the same glyph.
func (m *Mark) Key() xxh3.Uint128 { return shapeKey(m.Pix, m.Rect.Dx()) }

// Tone is a hash of so many bits that is the same for glyphs of similar ink on the same background.
func (m *Mark) Tone(bits int) int { return toneOf(m.Pix, m.Background, bits) }

// A Cutter makes layouts. The zero value is ready.
type Cutter struct {
	layers layers
	cutter cutter
	layout Layout
}

// Cut takes what Encode does. Its result is valid until the next call, and nil if the area does not look like text.
func (c *Cutter) Cut(pix []uint32, width int, area image.Rectangle) *Layout {
	if !c.layers.separate(pix, width, area) || !c.cutter.cut(&c.layers) {
		return nil
	}
	c.layout = Layout{Stripes: c.layers.stripes, Marks: c.layout.Marks[:0]}
	line := 0
	for i, m := range c.cutter.instances {
		if m.starts {
			line = baseline(c.cutter.instances[i:]) - area.Min.Y
		}
		shape := c.cutter.shapes[m.shape:][:m.rect.Dx()*m.rect.Dy()]
		c.layout.Marks = append(c.layout.Marks, Mark{m.rect.Sub(area.Min), shape, m.background, m.starts, line})
	}
	return &c.layout
}
