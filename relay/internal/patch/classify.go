package patch

import (
	"image"
	"math/bits"

	"github.com/screenrelay/screenrelay/relay/internal/frame"
)

const (
	sampledRows = 8
	softStep    = 24 // of green between neighbours; glyph edges are steeper
)

// LooksLikePhoto tells photos and video from text and widgets by a few rows of r, which lies in one tile.
// Text is a flat background with steep edges; a photo has many colours, and either gentle slopes or no flat part.
func LooksLikePhoto(pix *frame.Pixels, r image.Rectangle) bool {
	var steps, soft, hard, colours int
	var seen [4]uint64
	for y := r.Min.Y; y < r.Max.Y; y += max(1, r.Dy()/sampledRows) {
		row := pix.Row(r.Min.X, r.Max.X, y)
		steps += len(row) - 1
		for x, p := range row[1:] {
			if p == row[x] {
				continue
			}
			if step := int(p>>8&0xFF) - int(row[x]>>8&0xFF); max(step, -step) < softStep {
				soft++
			} else {
				hard++
			}
			slot := p * 0x9E3779B1 >> 24
			seen[slot>>6] |= 1 << (slot & 63)
		}
	}
	for _, word := range seen {
		colours += bits.OnesCount64(word)
	}
	if colours < min(24, steps/4+1) {
		return false
	}
	return soft > 3*hard && 5*soft > steps || 8*(soft+hard) > 7*steps
}
