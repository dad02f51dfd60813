// Package texture tells photos and video from text and widgets.
package texture

import (
	"bytes"
	"image"

	"github.com/screenrelay/screenrelay/relay/internal/frame"
)

const (
	sampledRows = 8
	softStep    = 24 // of green between neighbours; glyph edges are steeper
)

// A Grain counts how pixels differ from their neighbours. Text is a flat background with steep edges; a photo has many colours,
// and either gentle slopes or no flat part.
type Grain struct{ steps, soft, hard, colours int }

// Of samples a few rows of r, which lies in one tile.
func Of(pix *frame.Pixels, r image.Rectangle) (g Grain) {
	if r.Empty() {
		return g
	}
	var seen [256]uint8
	changes := 0
	for y := r.Min.Y; y < r.Max.Y; y += max(1, r.Dy()/sampledRows) {
		row := pix.Row(r.Min.X, r.Max.X, y)
		g.steps += len(row) - 1
		if frame.Flat(row) {
			continue
		}
		// Without branches, which a photo would defeat.
		for x, p := range row[1:] {
			differs := uint8((uint64(p^row[x]) + 1<<32 - 1) >> 32)
			changes += int(differs)
			g.hard += steep(p, row[x])
			seen[p*0x9E3779B1>>24] |= differs
		}
	}
	g.soft, g.colours = changes-g.hard, bytes.Count(seen[:], []byte{1})
	return g
}

// steep is 1 for a hard step, and 0 for a soft one or none.
func steep(a, b uint32) int {
	step := int(a>>8&0xFF) - int(b>>8&0xFF)
	return int(uint64(softStep*softStep-1-step*step) >> 63)
}

// Photo reports whether these pixels alone show that they are a photo's.
func (g Grain) Photo() bool {
	return g.colours >= min(24, g.steps/4+1) && (g.Smooth() && 5*g.soft > g.steps || 8*(g.soft+g.hard) > 7*g.steps)
}

// Text reports whether there are steep edges on a flat background.
func (g Grain) Text() bool { return g.hard > 0 && 3*g.hard >= g.soft && 3*(g.soft+g.hard) < 2*g.steps }

// partlyText reports whether there are steep edges, and more flat pixels than photos usually have.
func (g Grain) partlyText() bool { return g.hard > 0 && 10*(g.soft+g.hard) < 9*g.steps }

// Smooth reports whether there are slopes and hardly any edges, as in a sky or a dark scene, which have too few colours to tell by.
func (g Grain) Smooth() bool { return g.soft > 3*g.hard }

func (g Grain) Flat() bool { return g.soft+g.hard == 0 }
