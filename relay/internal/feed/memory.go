package feed

import (
	"maps"
	"slices"

	"github.com/screenrelay/screenrelay/relay/internal/frame"
	"github.com/screenrelay/screenrelay/relay/internal/patch"
)

// TileBytes is the memory of the newest frame's pixels, and of older ones that viewers who lag behind still pin.
func (s *Publisher) TileBytes() (newest, pinned int) {
	s.mu.Lock()
	feeds := slices.Collect(maps.Keys(s.feeds))
	s.mu.Unlock()

	seen := map[*frame.Tile]bool{nil: true}
	count := func(tiles []*frame.Tile) (bytes int) {
		for _, tile := range tiles {
			if !seen[tile] {
				seen[tile], bytes = true, bytes+frame.TileBytes
			}
		}
		return bytes
	}
	newest = count(s.Frame().Tiles)
	counted := map[*patch.Holding]bool{}
	for _, f := range feeds {
		f.mu.Lock()
		holding := f.holding
		f.mu.Unlock()
		if !counted[holding] {
			counted[holding] = true
			pinned += count(holding.Tiles())
		}
	}
	return newest, pinned
}
