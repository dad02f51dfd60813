package feed

import (
	"maps"
	"slices"

	"github.com/screenrelay/screenrelay/relay/internal/frame"
	"github.com/screenrelay/screenrelay/relay/internal/patch"
)

// tileBytes is the memory of the newest frame's pixels, and of older ones that viewers who lag behind still pin.
func (p *Publisher) tileBytes() (newest, pinned int) {
	p.mu.Lock()
	feeds := slices.Collect(maps.Keys(p.feeds))
	p.mu.Unlock()

	seen := map[*frame.Pixels]bool{}
	count := func(tiles []*frame.Tile) (bytes int) {
		for _, tile := range tiles {
			if tile != nil && !seen[tile.Pix] {
				seen[tile.Pix], bytes = true, bytes+frame.TileBytes
			}
		}
		return bytes
	}
	newest = count(p.Frame().Tiles)
	counted := map[*patch.Holding]bool{nil: true}
	for _, f := range feeds {
		f.mu.Lock()
		holdings := append(slices.Clone(f.shelves.held[:]), f.holding)
		f.mu.Unlock()
		for _, holding := range holdings {
			if !counted[holding] {
				counted[holding] = true
				pinned += count(holding.Tiles())
			}
		}
	}
	return newest, pinned
}

// Memory returns the bytes held, by pool. It may wait for a plan.
func (p *Publisher) Memory() map[string]int {
	pieces, plans := p.planner.CacheBytes()
	newest, pinned := p.tileBytes()
	return map[string]int{"frame": newest, "old_tiles": pinned, "pieces": pieces, "plans": plans, "video": p.scene.Load().reels.Bytes(), "tile_index": p.indexes.bytes()}
}
