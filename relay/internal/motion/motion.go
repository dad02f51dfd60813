// Package motion finds the parts of a frame that are an earlier frame's pixels in another place.
// Browsers repaint when they scroll, so the upstream's CopyRect cannot be relied on.
package motion

import (
	"image"
	"slices"

	"github.com/screenrelay/screenrelay/relay/internal/frame"
)

// A Move copies pixels to To from the rectangle of the same size at From.
type Move struct {
	To   image.Rectangle
	From image.Point
}

func (m Move) Source() image.Rectangle { return m.To.Add(m.From.Sub(m.To.Min)) }

// minChangedPixels is the least change for which a search can pay.
const minChangedPixels = 2 * frame.Side * frame.Side

// Find returns exact moves from old to cur, in an order in which they can be applied in place.
// changed holds, for each tile, the rectangle in which the two differ. Tiles of old may be unknown.
func Find(old, cur *frame.Frame, changed []image.Rectangle) []Move {
	var area image.Rectangle
	pixels := 0
	for i, r := range changed {
		if old.Tiles[i] != nil {
			area = area.Union(r)
			pixels += r.Dx() * r.Dy()
		}
	}
	if pixels < minChangedPixels {
		return nil
	}
	var moves []Move
	for _, offset := range likelyOffsets(old, cur, changed, area) {
		moves = matchAt(old, cur, changed, area, offset, moves).appendMoves(moves)
	}
	return ordered(moves)
}

// ordered puts each move after those whose source it overwrites, and drops moves to break a cycle.
func ordered(moves []Move) []Move {
	safe := make([]Move, 0, len(moves))
	for len(moves) > 0 {
		next := slices.IndexFunc(moves, func(m Move) bool {
			return !slices.ContainsFunc(moves, func(other Move) bool { return other != m && other.Source().Overlaps(m.To) })
		})
		if next < 0 {
			moves = moves[:len(moves)-1] // the least valuable: they come best first
			continue
		}
		safe = append(safe, moves[next])
		moves = slices.Delete(moves, next, next+1)
	}
	return safe
}
