package patch

import (
	"image"
	"slices"

	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/relay/internal/frame"
	"github.com/screenrelay/screenrelay/relay/internal/region"
)

// A blur is how far a viewer's pixels are from the truth.
type blur struct {
	shrink uint8
	coarse bool // below the viewer's own quality
}

func (g Grade) blur(profile picture.Profile) blur { return blur{g.shrink, g.quality < profile.Quality} }

// next returns the grade that refines a blur, and false if the viewer could not show the difference.
func (b blur) next(r *Request) (_ Grade, worthwhile bool) {
	shown := max(r.Profile.Shrink, 1)
	switch {
	case r.Profile.Quality == 0:
		return Grade{}, true
	case b.coarse && b.shrink > shown && r.Budget > 0:
		return gradeAt(readable, r.Profile), true
	case b.coarse || b.shrink > shown:
		return sharpest(r.Profile), true
	default:
		return Grade{}, shown == 1
	}
}

// blurs says where a viewer has each blur. The regions do not overlap. It is a value: a copy can be changed freely.
type blurs [2 * picture.MaxShrink]region.Region

func blurAt(index int) blur { return blur{uint8(index/2 + 1), index%2 == 1} }

func (b blur) index() int {
	if b.coarse {
		return 2*int(b.shrink) - 1
	}
	return 2*int(b.shrink) - 2
}

func (bs *blurs) clear(r image.Rectangle) {
	for i := range bs {
		bs[i] = bs[i].Without(r)
	}
}

func (bs *blurs) set(r image.Rectangle, b blur) {
	bs.clear(r)
	bs[b.index()] = bs[b.index()].With(r)
}

// copyFrom follows pixels that are copied to a rectangle from a point of some picture.
func (bs *blurs) copyFrom(source *blurs, to image.Rectangle, from image.Point) {
	bs.clear(to)
	for i := range source {
		for _, r := range source[i].Within(to.Add(from.Sub(to.Min))) {
			bs[i] = bs[i].With(r.Add(to.Min.Sub(from)))
		}
	}
}

func (bs *blurs) overlaps(r image.Rectangle) bool {
	for i := range bs {
		if bs[i].Overlaps(r) {
			return true
		}
	}
	return false
}

func (bs *blurs) pixelsIn(r image.Rectangle) (pixels int) {
	for i := range bs {
		pixels += bs[i].Within(r).Pixels()
	}
	return pixels
}

// maxFragments bounds the work on a region that copies and small changes have shredded.
const maxFragments = 400

// simplify widens shredded regions to whole tiles. A tile that is blurred all over gets its worst blur. Any other gets the
// mildest, whose next step is exact, so that the text in it is never painted over with lossy pixels.
func (bs *blurs) simplify(grid frame.Grid) {
	if !slices.ContainsFunc(bs[:], func(shreds region.Region) bool { return len(shreds) > maxFragments }) {
		return
	}
	var simple blurs
	for _, cell := range grid.Cells(grid.Bounds()) {
		worst, pixels := 0, 0
		for i := range bs {
			if blurred := bs[i].Within(cell).Pixels(); blurred > 0 {
				worst, pixels = i, pixels+blurred
			}
		}
		if pixels < region.Pixels(cell) {
			worst = 0
		}
		if pixels > 0 {
			simple[worst] = simple[worst].With(cell)
		}
	}
	*bs = simple
}
