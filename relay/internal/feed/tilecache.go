package feed

import (
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/relay/internal/frame"
	"github.com/screenrelay/screenrelay/relay/internal/patch"
)

// restBeforeKeeping keeps the frames of an animation out of the cache: nobody returns to those.
const restBeforeKeeping = 300 * time.Millisecond

// A tileCache is a feed's use of its viewer's tile index. The feed's lock guards it.
type tileCache struct {
	index   *tileIndex
	cached  []byte    // for each tile of the frame being planned, 1 if the viewer has it
	slots   []uint16  // and where
	keepAt  time.Time // when to look for tiles to keep; zero if there can be none
	keeping bool      // the update that Sent has yet to record keeps tiles
}

// lookUp returns, for the planner, which of the tiles that the viewer lacks it has in its cache.
func (c *tileCache) lookUp(f *Feed, target *frame.Frame) []byte {
	if c.index == nil {
		return nil
	}
	c.index.mu.Lock()
	defer c.index.mu.Unlock()
	if c.index.owner != f || len(c.index.latest) == 0 {
		return nil
	}
	c.cached = slices.Grow(c.cached[:0], target.Len())[:target.Len()]
	c.slots = slices.Grow(c.slots[:0], target.Len())[:target.Len()]
	clear(c.cached)
	hits := 0
	for i, tile := range target.Tiles {
		if f.holding.HasExactly(i, tile) {
			continue
		}
		if n, found := c.index.findLocked(contentOf(tile, target.Cell(i))); found {
			c.cached[i], c.slots[i] = 1, uint16(n%picture.CacheSlots)
			hits++
		}
	}
	if hits == 0 {
		return nil
	}
	return c.cached
}

// recall names the slots of the tiles that a plan left to the cache.
func (c *tileCache) recall(plan *patch.Plan, grid frame.Grid) (runs []picture.Run) {
	for _, i := range plan.Recalled {
		runs = appendRun(runs, grid, i, int(c.slots[i]))
	}
	return runs
}

// changed notes that the viewer has new tiles, which may be worth keeping once they have rested.
func (c *tileCache) changed(now time.Time) {
	if c.index != nil && c.keepAt.IsZero() {
		c.keepAt = now.Add(restBeforeKeeping)
	}
}

// keep assigns slots to the tiles that the viewer has exactly and that have stopped changing.
func (c *tileCache) keep(f *Feed, target *frame.Frame, now time.Time) (runs []picture.Run) {
	if c.keepAt.IsZero() || now.Before(c.keepAt) {
		return nil
	}
	c.keepAt = time.Time{}
	c.index.mu.Lock()
	defer c.index.mu.Unlock()
	if c.index.owner != f {
		return nil
	}
	from := c.index.kept
	for i, tile := range target.Tiles {
		if !f.holding.HasExactly(i, tile) || c.index.kept-from == picture.CacheSlots/2 {
			continue
		}
		if now.Sub(tile.Born) < restBeforeKeeping {
			c.changed(now)
			continue
		}
		if cell := target.Cell(i); !tile.Flat(cell) {
			if slot, kept := c.index.keepLocked(contentOf(tile, cell)); kept {
				runs = appendRun(runs, target.Grid, i, slot)
			}
		}
	}
	if c.keeping = runs != nil; c.keeping {
		c.index.unacked = append(c.index.unacked, batch{from: from, to: c.index.kept})
	}
	return runs
}

// sent gives the tiles just kept the number of the message that says so.
func (c *tileCache) sent(f *Feed, message uint32) {
	if !c.keeping {
		return
	}
	c.keeping = false
	c.index.mu.Lock()
	defer c.index.mu.Unlock()
	if c.index.owner == f {
		c.index.unacked[len(c.index.unacked)-1].message = message
	}
}

func appendRun(runs []picture.Run, grid frame.Grid, tile, slot int) []picture.Run {
	cell := grid.Cell(tile)
	if len(runs) > 0 {
		if last := &runs[len(runs)-1]; last.Rect.Min.Y == cell.Min.Y && last.Rect.Max.X == cell.Min.X && last.Slot+last.Tiles == slot {
			last.Rect.Max.X = cell.Max.X
			last.Tiles++
			return runs
		}
	}
	return append(runs, picture.Run{Rect: cell, Tiles: 1, Slot: slot})
}
