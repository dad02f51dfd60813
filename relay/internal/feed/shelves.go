package feed

import (
	"time"

	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/relay/internal/frame"
	"github.com/screenrelay/screenrelay/relay/internal/patch"
	"github.com/screenrelay/screenrelay/relay/internal/texture"
)

const (
	// A picture is put aside if it was in view for restBeforeKeeping, and now loses this many tiles of photos.
	worthShelving = 12
	// shelvedTiles bounds the memory of all of a viewer's shelves, at both ends: 64 MiB, or two pictures of 3840x2160.
	shelvedTiles = 4096
	// shelfLife is how long a shelf may pin its pixels.
	shelfLife = 2 * time.Minute
)

// shelves are the last pictures with photos that a viewer on a slow link has left. The tile cache would miss a photo that
// comes back in another place, or before it had become exact.
type shelves struct {
	held    [picture.Shelves]*patch.Holding
	putAt   [picture.Shelves]time.Time
	next    int
	movedAt time.Time // when photos last left the viewer's picture
}

// before returns the shelf, counted from 1, on which a holding should be put before the viewer is sent a target, or 0.
// That shelf is emptied.
func (s *shelves) before(h *patch.Holding, target *frame.Frame, now time.Time) (shelf int) {
	room := min(picture.Shelves, shelvedTiles/target.Len())
	if room < 2 || !losesPhotos(h, target) { // a single shelf would be emptied just when it is needed
		return 0
	}
	rested := now.Sub(s.movedAt) > restBeforeKeeping
	if s.movedAt = now; !rested {
		return 0
	}
	s.next %= room
	s.held[s.next] = nil
	return s.next + 1
}

func losesPhotos(h *patch.Holding, target *frame.Frame) bool {
	lost := 0
	for i, tile := range h.Tiles() {
		if tile != nil && tile != target.Tiles[i] && texture.Of(tile.Pix, target.Cell(i)).Photo() {
			if lost++; lost == worthShelving {
				return true
			}
		}
	}
	return false
}

func (s *shelves) put(shelf int, h *patch.Holding, now time.Time) {
	s.held[shelf-1], s.putAt[shelf-1], s.next = h, now, shelf
}

func (s *shelves) trim(now time.Time) {
	for i := range s.held {
		if now.Sub(s.putAt[i]) > shelfLife {
			s.held[i] = nil
		}
	}
}
