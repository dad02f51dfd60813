package analytics

import (
	"image"
	"slices"

	"github.com/screenrelay/screenrelay/relay/internal/frame"
)

// reach is how near two changes must be to count as one, such as the digits of a clock.
const reach = 16

// A difference holds, for each tile, the rectangle in which two pictures differ.
type difference struct {
	frame.Grid
	rects []image.Rectangle
}

// A region is a group of changes that lie close together.
type region struct {
	bounds image.Rectangle
	tiles  []int
	kind   kind
}

func area(r image.Rectangle) int { return r.Dx() * r.Dy() }

// compare counts every pixel as changed if the sizes differ.
func compare(old, cur *frame.Frame) difference {
	d := difference{cur.Grid, make([]image.Rectangle, len(cur.Tiles))}
	for i, tile := range cur.Tiles {
		switch {
		case old.Size != cur.Size:
			d.rects[i] = cur.Cell(i)
		case old.Tiles[i] != tile:
			d.rects[i] = tile.Difference(old.Tiles[i], cur.Cell(i))
		}
	}
	return d
}

// regions returns the groups, largest first.
func (d difference) regions() []region {
	var regions []region
	taken := make([]bool, len(d.rects))
	for first, r := range d.rects {
		if taken[first] || r.Empty() {
			continue
		}
		taken[first] = true
		group := region{tiles: []int{first}}
		for n := 0; n < len(group.tiles); n++ {
			part := d.rects[group.tiles[n]]
			group.bounds = group.bounds.Union(part)
			for i, near := range d.Cells(part.Inset(-reach)) {
				if !taken[i] && near.Overlaps(d.rects[i]) {
					taken[i], group.tiles = true, append(group.tiles, i)
				}
			}
		}
		regions = append(regions, group)
	}
	slices.SortStableFunc(regions, func(a, b region) int { return area(b.bounds) - area(a.bounds) })
	return regions
}
