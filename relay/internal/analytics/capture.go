package analytics

import (
	"context"
	"crypto/rand"
	"image"
	"math/bits"
	"slices"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/screenrelay/screenrelay/relay/activity"
	"github.com/screenrelay/screenrelay/relay/internal/frame"
)

const (
	keptCaptures = 16
	maxRegions   = 32
)

// A tileDigest is a hash of each row and column of a tile. Comparing two gives the rectangle in which the tiles differ, in a
// thirtieth of the memory.
type tileDigest struct {
	serial        uint64
	rows, columns [frame.Side]uint32
}

func digestTile(tile *frame.Tile, cell image.Rectangle) *tileDigest {
	o := &tileDigest{serial: tile.Serial}
	for y := range cell.Dy() {
		row := tile.Pix.Row(0, cell.Dx(), y)
		o.rows[y] = uint32(xxh3.Hash(frame.Bytes(row)))
		for x, p := range row {
			o.columns[x] = bits.RotateLeft32((o.columns[x]^p)*0x9E3779B1, 15)
		}
	}
	return o
}

// differingRange returns the range outside which a and b agree.
func differingRange(a, b []uint32) (from, to int) {
	return frame.CommonPrefix(a, b), len(a) - frame.CommonSuffix(a, b)
}

// A digest is what is kept of a picture to compare others with.
type digest struct {
	id     string
	serial uint64 // the frame's
	frame.Grid
	tiles []*tileDigest
}

// digestOf reuses from an earlier digest the tiles that have not changed.
func digestOf(f *frame.Frame, earlier digest) digest {
	s := digest{serial: f.Serial, Grid: f.Grid, tiles: make([]*tileDigest, f.Len())}
	for i, tile := range f.Tiles {
		if earlier.Grid == f.Grid && earlier.tiles[i].serial == tile.Serial {
			s.tiles[i] = earlier.tiles[i]
		} else {
			s.tiles[i] = digestTile(tile, f.Cell(i))
		}
	}
	return s
}

func (s digest) since(old digest) difference {
	d := difference{s.Grid, make([]image.Rectangle, len(s.tiles))}
	for i, now := range s.tiles {
		if cell := s.Cell(i); old.Grid != s.Grid {
			d.rects[i] = cell
		} else if was := old.tiles[i]; was != now {
			var r image.Rectangle
			r.Min.X, r.Max.X = differingRange(was.columns[:], now.columns[:])
			r.Min.Y, r.Max.Y = differingRange(was.rows[:], now.rows[:])
			d.rects[i] = r.Add(cell.Min).Intersect(cell)
		}
	}
	return d
}

type captures struct {
	mu   sync.Mutex
	kept []digest // newest last
}

// keep gives captures of one frame one id, so that a burst of them does not push out the others.
func (c *captures) keep(f *frame.Frame) (id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var newest digest
	if len(c.kept) > 0 {
		if newest = c.kept[len(c.kept)-1]; newest.serial == f.Serial {
			return newest.id
		}
	}
	s := digestOf(f, newest)
	s.id = rand.Text()[:10]
	c.kept = append(slices.Delete(c.kept, 0, max(0, len(c.kept)+1-keptCaptures)), s)
	return s.id
}

func (c *captures) find(id string) (digest, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range slices.Backward(c.kept) {
		if s.id == id || id == activity.LastCapture {
			return s, nil
		}
	}
	return digest{}, activity.ErrUnknownCapture
}

// ChangesSince compares the screen as it is now with a capture.
func (a *Analyser) ChangesSince(ctx context.Context, id string) (activity.Changes, error) {
	old, err := a.captures.find(id)
	if err != nil {
		return activity.Changes{}, err
	}
	epoch := a.source.Newest().Epoch
	f, err := a.current(ctx, epoch)
	if err != nil {
		return activity.Changes{}, err
	}
	v := a.learned()
	return v.changes(digestOf(f, old).since(old), kind.real, time.Now()), nil
}

// changes splits a difference into what counts and what is ignored, without updating the filter.
func (v *changeFilter) changes(d difference, counts func(kind) bool, now time.Time) activity.Changes {
	var counted, ignored []image.Rectangle
	for _, r := range d.regions() {
		if counts(v.kindOf(r.bounds, now)) {
			counted = append(counted, r.bounds)
		} else {
			ignored = append(ignored, r.bounds)
		}
	}
	return activity.Changes{Width: d.Size.X, Height: d.Size.Y, Regions: listed(counted), Ignored: listed(ignored)}
}

// listed leaves out rectangles that lie in a larger one, and joins those past the limit into the last.
func listed(largestFirst []image.Rectangle) []activity.Region {
	var kept []image.Rectangle
	for _, r := range largestFirst {
		switch {
		case slices.ContainsFunc(kept, r.In):
		case len(kept) == maxRegions:
			kept[maxRegions-1] = kept[maxRegions-1].Union(r)
		default:
			kept = append(kept, r)
		}
	}
	regions := make([]activity.Region, len(kept))
	for i, r := range kept {
		regions[i] = activity.RegionOf(r)
	}
	return regions
}
