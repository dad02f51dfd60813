package patch

import (
	"encoding/binary"
	"image"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/screenrelay/screenrelay/relay/internal/frame"
)

// restBeforeRefinement is how long a tile must stay still before exact pixels are worth their bytes.
const restBeforeRefinement = 400 * time.Millisecond

// A Holding is what a viewer has been sent, tile by tile. It is immutable, and shared by viewers in the same state.
type Holding struct {
	picture frame.Frame // the true pixels, also where the viewer has only a JPEG of them
	lossy   []lossyPart // nil if all is exact
	due     []time.Time // since when each tile has been left out of patches; nil if none was
	id      frame.Hash
	matches uint64    // the serial of the frame that it shows in full, or 0
	restsAt time.Time // when the first lossy tile may be refined; zero if all is exact
}

// A lossyPart is the part of a tile that the viewer has only as JPEG.
type lossyPart struct {
	area    image.Rectangle
	quality uint8
}

func (r *lossyPart) add(area image.Rectangle, quality uint8) {
	if area.Empty() {
		return
	}
	if !r.area.In(area) {
		quality = min(quality, r.quality)
	}
	*r = lossyPart{r.area.Union(area), quality}
}

// remove takes out area as far as a rectangle can express it.
func (r *lossyPart) remove(area image.Rectangle) {
	cut := r.area.Intersect(area)
	fullWidth, fullHeight := cut.Dx() == r.area.Dx(), cut.Dy() == r.area.Dy()
	switch {
	case cut.Empty():
	case fullWidth && fullHeight:
		*r = lossyPart{}
	case fullWidth && cut.Min.Y == r.area.Min.Y:
		r.area.Min.Y = cut.Max.Y
	case fullWidth && cut.Max.Y == r.area.Max.Y:
		r.area.Max.Y = cut.Min.Y
	case fullHeight && cut.Min.X == r.area.Min.X:
		r.area.Min.X = cut.Max.X
	case fullHeight && cut.Max.X == r.area.Max.X:
		r.area.Max.X = cut.Min.X
	}
}

// Nothing is the holding of a viewer that knows only the screen's size.
func Nothing(size image.Point) *Holding {
	grid := frame.Grid{Size: size}
	return newHolding(grid, make([]*frame.Tile, grid.Len()), make([]lossyPart, grid.Len()), 0)
}

func newHolding(grid frame.Grid, tiles []*frame.Tile, lossy []lossyPart, matches uint64) *Holding {
	h := &Holding{picture: frame.Frame{Grid: grid, Tiles: tiles}, lossy: lossy, matches: matches}
	state := make([]byte, 0, 8*len(tiles))
	for i, tile := range tiles {
		if tile == nil {
			state = binary.LittleEndian.AppendUint64(state, 0)
			continue
		}
		r := lossy[i]
		if r.area.Empty() {
			state = binary.LittleEndian.AppendUint64(state, tile.Serial)
			continue
		}
		state = binary.LittleEndian.AppendUint64(state, ^tile.Serial)
		state = append(state, r.quality, byte(r.area.Min.X), byte(r.area.Min.Y), byte(r.area.Max.X), byte(r.area.Max.Y))
		if rests := tile.Born.Add(restBeforeRefinement); h.restsAt.IsZero() || rests.Before(h.restsAt) {
			h.restsAt = rests
		}
	}
	h.id = xxh3.Hash128(state)
	if h.restsAt.IsZero() {
		h.lossy = nil
	}
	return h
}

func (h *Holding) Size() image.Point { return h.picture.Size }

// Tiles are those that the holding pins, with nil for the unknown. The caller must not change them.
func (h *Holding) Tiles() []*frame.Tile { return h.picture.Tiles }

// Shows reports whether the viewer has all of f, exactly or not.
func (h *Holding) Shows(f *frame.Frame) bool { return h.matches == f.Serial }

// Exact returns tile i if the viewer has it exactly, or else nil.
func (h *Holding) Exact(i int) *frame.Tile {
	if h.lossy != nil && !h.lossy[i].area.Empty() {
		return nil
	}
	return h.picture.Tiles[i]
}

func (h *Holding) dueSince(tile int, now time.Time) time.Time {
	if h.due == nil || h.due[tile].IsZero() {
		return now
	}
	return h.due[tile]
}

// RefinableAt is when there will be something to refine, or zero if every pixel is exact.
func (h *Holding) RefinableAt() time.Time { return h.restsAt }

// Without returns the holding with the tiles that touch area unknown.
func (h *Holding) Without(area image.Rectangle) *Holding {
	tiles, lossy := slices.Clone(h.picture.Tiles), h.lossyCopy()
	for i := range h.picture.Cells(area) {
		tiles[i], lossy[i] = nil, lossyPart{}
	}
	return newHolding(h.picture.Grid, tiles, lossy, 0)
}

func (h *Holding) lossyCopy() []lossyPart {
	lossy := make([]lossyPart, len(h.picture.Tiles))
	copy(lossy, h.lossy)
	return lossy
}
