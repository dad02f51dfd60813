package patch

import (
	"image"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/screenrelay/screenrelay/internal/codec/glyph"
	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/relay/internal/frame"
	"github.com/screenrelay/screenrelay/relay/internal/region"
)

// joinText widens the pieces of a viewer with the text codec to whole rows of text, where a piece has no palette
// to outgrow, and pixels that come along unchanged cost next to nothing.
func joinText(pieces []piece, avoid region.Region, r *Request) []piece {
	if !r.Profile.Glyphs {
		return pieces
	}
	limit := maxPhotoPixels
	if r.Budget > 0 {
		limit = min(limit, max(maxTextPixels, textPixelsPerByte*r.Budget))
	}
	joined := pieces[:0]
	for _, p := range pieces {
		i := slices.IndexFunc(joined, func(j piece) bool { return joinable(j, p, limit, avoid) })
		if i < 0 {
			joined = append(joined, p)
		} else {
			joined[i].merge(p)
		}
	}
	return joined
}

// textPixelsPerByte is what the text codec makes of dense text, some of it in new glyphs.
const textPixelsPerByte = 48

// joinable lets only large pieces take others in, so that an echo stays small.
func joinable(a, b piece, limit int, avoid region.Region) bool {
	union := a.rect.Union(b.rect)
	return max(a.pixels, b.pixels) > urgentPixels && region.Pixels(union) <= min(limit, 2*(a.pixels+b.pixels)) && !avoid.Overlaps(union)
}

// encodeText tries the text codec. Its pieces are cached by generation, so that none takes a viewer back to an old one.
func (p *Planner) encodeText(f *frame.Frame, rect image.Rectangle, scratch *[]uint32) (picture.Op, bool) {
	if region.Pixels(rect) < glyph.MinPixels {
		return picture.Op{}, false
	}
	// The margin completes the glyphs at the edge, but a photo in it would spoil the whole piece.
	if op, ok := p.encodeGlyphs(f, rect, glyph.Margin, scratch); ok {
		return op, true
	}
	return p.encodeGlyphs(f, rect, 0, scratch)
}

func (p *Planner) encodeGlyphs(f *frame.Frame, rect image.Rectangle, margin int, scratch *[]uint32) (picture.Op, bool) {
	around := rect.Inset(-margin).Intersect(f.Bounds())
	*scratch = slices.Grow((*scratch)[:0], region.Pixels(around))[:region.Pixels(around)]
	f.Read(*scratch, around)
	key := pieceKey{content: xxh3.Hash128(frame.Bytes(*scratch)), width: around.Dx(), text: rect.Sub(around.Min), generation: p.glyphs.Generation()}
	op, cached := p.pieces.get(key)
	if cached {
		p.Counters.PieceHits.Add(1)
	} else {
		text := p.glyphs.Encode(*scratch, around.Dx(), key.text)
		if text == nil {
			return picture.Op{}, false
		}
		op, key.generation = picture.Op{Kind: picture.Text, Data: text.Data, Text: text}, text.Generation()
		p.pieces.put(key, op)
		p.Counters.PieceMisses.Add(1)
	}
	op.Rect = rect
	return op, true
}
