package wire

import (
	"encoding/binary"
	"slices"

	"github.com/screenrelay/screenrelay/internal/codec/glyph"
	"github.com/screenrelay/screenrelay/internal/picture"
)

// A glyphSender works out which glyph definitions one viewer needs ahead of each update.
type glyphSender struct {
	tracker glyph.Tracker
	pieces  []*glyph.Piece // of the last update
}

func (g *glyphSender) prepare(update picture.Update) glyph.Delta {
	clear(g.pieces)
	g.pieces = g.pieces[:0]
	for _, op := range update.Ops() {
		if op.Text != nil {
			g.pieces = append(g.pieces, op.Text)
		}
	}
	return g.tracker.Prepare(g.pieces)
}

// follows reports whether the last update, which came with delta, must wait for an earlier message because of glyphs.
func (g *glyphSender) follows(earlier *sent, delta glyph.Delta) bool {
	switch {
	case len(g.pieces) == 0:
		return false
	case delta.Forget:
		return slices.ContainsFunc(earlier.update.Ops(), func(op picture.Op) bool { return op.Text != nil })
	default:
		return earlier.delta.Forget || slices.ContainsFunc(earlier.delta.Definitions, func(d *glyph.Definitions) bool {
			return slices.ContainsFunc(g.pieces, d.UsedBy)
		})
	}
}

// deltaSize is how much appendDelta appends.
func deltaSize(delta glyph.Delta) (size int) {
	if delta.Forget {
		size++
	}
	for _, d := range delta.Definitions {
		size += 9 + len(d.Data)
	}
	return size
}

func appendDelta(out []byte, delta glyph.Delta) []byte {
	if delta.Forget {
		out = append(out, opForget)
	}
	for _, d := range delta.Definitions {
		out = appendData(binary.BigEndian.AppendUint32(append(out, opDefine), d.Generation), d.Data)
	}
	return out
}
