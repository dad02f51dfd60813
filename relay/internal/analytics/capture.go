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

// An outline is a hash of each row and column of a tile. Two give the rectangle in which their tiles differ,
// in a thirtieth of the memory.
type outline struct {
	serial        uint64
	rows, columns [frame.Side]uint32
}

func outlineOf(tile *frame.Tile, cell image.Rectangle) *outline {
	o := &outline{serial: tile.Serial}
	for y := range cell.Dy() {
		row := tile.Pix.Row(0, cell.Dx(), y)
		o.rows[y] = uint32(xxh3.Hash(frame.Bytes(row)))
		for x, p := range row {
			o.columns[x] = bits.RotateLeft32((o.columns[x]^p)*0x9E3779B1, 15)
		}
	}
	return o
}

// span returns the stretch outside which a and b agree.
func span(a, b []uint32) (from, to int) {
	return frame.CommonPrefix(a, b), len(a) - frame.CommonSuffix(a, b)
}

// A sketch is what is kept of a picture to compare others with.
type sketch struct {
	id     string
	serial uint64 // the frame's
	frame.Grid
	tiles []*outline
}

// sketchOf shares with an earlier sketch the outlines of tiles that have not changed.
func sketchOf(f *frame.Frame, earlier sketch) sketch {
	s := sketch{serial: f.Serial, Grid: f.Grid, tiles: make([]*outline, f.Len())}
	for i, tile := range f.Tiles {
		if earlier.Grid == f.Grid && earlier.tiles[i].serial == tile.Serial {
			s.tiles[i] = earlier.tiles[i]
		} else {
			s.tiles[i] = outlineOf(tile, f.Cell(i))
		}
	}
	return s
}

func (s sketch) since(old sketch) difference {
	d := difference{s.Grid, make([]image.Rectangle, len(s.tiles))}
	for i, now := range s.tiles {
		if cell := s.Cell(i); old.Grid != s.Grid {
			d.rects[i] = cell
		} else if was := old.tiles[i]; was != now {
			var r image.Rectangle
			r.Min.X, r.Max.X = span(was.columns[:], now.columns[:])
			r.Min.Y, r.Max.Y = span(was.rows[:], now.rows[:])
			d.rects[i] = r.Add(cell.Min).Intersect(cell)
		}
	}
	return d
}

type captures struct {
	mu   sync.Mutex
	kept []sketch // newest last
}

// keep gives captures of one frame one id, so that a burst of them does not push out the others.
func (c *captures) keep(f *frame.Frame) (id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var newest sketch
	if len(c.kept) > 0 {
		if newest = c.kept[len(c.kept)-1]; newest.serial == f.Serial {
			return newest.id
		}
	}
	s := sketchOf(f, newest)
	s.id = rand.Text()[:10]
	c.kept = append(slices.Delete(c.kept, 0, max(0, len(c.kept)+1-keptCaptures)), s)
	return s.id
}

func (c *captures) find(id string) (sketch, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range slices.Backward(c.kept) {
		if s.id == id || id == activity.LastCapture {
			return s, nil
		}
	}
	return sketch{}, activity.ErrUnknownCapture
}

// Remember returns the id of a capture of f.
func (a *Analyser) Remember(f *frame.Frame) string { return a.captures.keep(f) }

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
	return v.changes(sketchOf(f, old).since(old), kind.real, time.Now()), nil
}

// changes sorts a difference into what counts and what is ignored. It learns nothing.
func (v *sieve) changes(d difference, counts func(kind) bool, now time.Time) activity.Changes {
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
