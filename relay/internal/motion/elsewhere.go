package motion

import (
	"image"
	"slices"

	"github.com/screenrelay/screenrelay/relay/internal/frame"
)

// FindElsewhere returns exact moves to what has changed of cur from anywhere in another picture, which they leave as it is.
func FindElsewhere(other, cur *frame.Frame, changed []image.Rectangle) (moves []Move) {
	var area image.Rectangle
	for _, r := range changed {
		area = area.Union(r)
	}
	for _, offset := range slices.Insert(likelyOffsets(other, cur, changed, other.Bounds()), 0, image.Point{}) {
		moves = matchAt(other, cur, changed, area, offset, moves).appendMoves(moves)
	}
	return moves
}
