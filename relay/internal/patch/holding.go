package patch

import (
	"encoding/binary"
	"image"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/relay/internal/film"
	"github.com/screenrelay/screenrelay/relay/internal/frame"
)

// restBeforeRefinement is how long a tile must stay still before better pixels are worth their bytes.
const restBeforeRefinement = 400 * time.Millisecond

// A Holding is what a viewer has been sent, tile by tile. It is immutable, and shared by viewers in the same state.
type Holding struct {
	picture frame.Frame // the true pixels, also where the viewer has only a blur of them
	blurs   blurs
	film    *film.Area  // the last that it was sent, if any
	due     []time.Time // since when each tile has been left out of patches; nil if none was
	matches uint64      // the serial of the frame that it shows in full, or 0

	// Derived from the rest, by seal.
	id      frame.Hash
	restsAt [len(blurs{})]time.Time // when the first tile with each blur may be refined; zero if there is none
}

// Nothing is the holding of a viewer that knows only the screen's size.
func Nothing(size image.Point) *Holding {
	grid := frame.Grid{Size: size}
	return (&Holding{picture: frame.Frame{Grid: grid, Tiles: make([]*frame.Tile, grid.Len())}}).seal()
}

func (h *Holding) seal() *Holding {
	state := make([]byte, 0, 8*len(h.picture.Tiles)+256)
	for i, tile := range h.picture.Tiles {
		var serial uint64
		if tile != nil {
			serial = tile.Serial
		} else {
			h.blurs.clear(h.picture.Cell(i))
		}
		state = binary.LittleEndian.AppendUint64(state, serial)
	}
	for b, blurred := range h.blurs {
		for _, r := range blurred {
			state = binary.LittleEndian.AppendUint64(append(state, byte(b)), uint64(r.Min.X<<48|r.Min.Y<<32|r.Max.X<<16|r.Max.Y))
			for i, part := range h.picture.Cells(r) {
				h.restsAt[b] = earliest(h.restsAt[b], h.partRestsAt(i, part))
			}
		}
	}
	if h.restsAt == [len(blurs{})]time.Time{} {
		h.film = nil // nothing is left of it, and viewers who saw it may share plans with those who did not
	}
	if h.film != nil {
		state = binary.LittleEndian.AppendUint64(state, h.film.Serial)
	}
	h.id = xxh3.Hash128(state)
	return h
}

// partRestsAt makes all of a film wait for its end, since the next frame would paint over even the parts that keep still.
// What only shares a tile with the film does not wait at all, since that tile never rests.
func (h *Holding) partRestsAt(tile int, part image.Rectangle) time.Time {
	born := h.picture.Tiles[tile].Born
	switch at := born.Add(restBeforeRefinement); {
	case h.film == nil || born.After(h.film.Until) || !h.film.Parts.Overlaps(h.picture.Cell(tile)):
		return at
	case !h.film.Parts.Overlaps(part):
		return earliest(born, at) // a tile that has always been black has no birth
	case h.film.Until.After(at):
		return h.film.Until
	default:
		return at
	}
}

// earliest takes the zero time for never.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

func (h *Holding) Size() image.Point { return h.picture.Size }

// Tiles are those that the holding pins, with nil for the unknown. The caller must not change them.
func (h *Holding) Tiles() []*frame.Tile { return h.picture.Tiles }

// Shows reports whether the viewer has all of f, exactly or not.
func (h *Holding) Shows(f *frame.Frame) bool { return h.matches == f.Serial }

// Lacks reports whether the viewer has yet to be sent a moving area, which may be nil.
func (h *Holding) Lacks(area *film.Area) bool {
	return area != nil && (h.film == nil || h.film.Serial != area.Serial)
}

// HasExactly reports whether the viewer has a tile in place i, with every pixel true.
func (h *Holding) HasExactly(i int, tile *frame.Tile) bool {
	return h.picture.Tiles[i] == tile && !h.blurs.overlaps(h.picture.Cell(i))
}

func (h *Holding) dueSince(tile int, now time.Time) time.Time {
	if h.due == nil || h.due[tile].IsZero() {
		return now
	}
	return h.due[tile]
}

// RefinableAt is when there will be something to refine, or zero if the viewer has all that it can show.
func (h *Holding) RefinableAt(profile picture.Profile) (at time.Time) {
	for b, rests := range h.restsAt {
		if _, worthwhile := blurAt(b).next(&Request{Profile: profile}); worthwhile {
			at = earliest(at, rests)
		}
	}
	return at
}

// Without returns the holding with the tiles that touch area unknown.
func (h *Holding) Without(area image.Rectangle) *Holding {
	rest := &Holding{picture: frame.Frame{Grid: h.picture.Grid, Tiles: slices.Clone(h.picture.Tiles)}, blurs: h.blurs}
	for i := range h.picture.Cells(area) {
		rest.picture.Tiles[i] = nil
	}
	return rest.seal()
}
