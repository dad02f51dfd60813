package texture

import (
	"image"
	"iter"

	"github.com/screenrelay/screenrelay/relay/internal/frame"
	"github.com/screenrelay/screenrelay/relay/internal/region"
)

// seedWidth is how many gentle steps in a row are taken for a photo's. No glyph has so many.
const seedWidth = 16

// A Part is a rectangle within one tile.
type Part struct {
	Tile    int
	Rect    image.Rectangle
	Outline int // the number of the photo's outline in which it lies, from 1; 0 if in none
	Grain
}

// Cut cuts the changes of a frame's tiles along the outlines of photos. Whole tiles would not do: exact pixels for the slivers of
// a photo in the tiles around it cost more than all the rest of it, and a lossy tile would blur the text beside it.
// What is left of a cut change is narrowed to where it differs, by the given function.
func Cut(f *frame.Frame, changes []image.Rectangle, narrow func(tile int, r image.Rectangle) image.Rectangle) iter.Seq[Part] {
	return func(yield func(Part) bool) {
		outlines := withoutCaptions(f, changes, outlinePhotos(f, changes))
		var parts []Part
		for i, change := range changes {
			parts = parts[:0]
			for n, outline := range outlines {
				if outline.Overlaps(change) {
					parts = append(parts, Part{Rect: outline.Intersect(change), Outline: n + 1})
				}
			}
			if len(parts) == 0 {
				parts = append(parts, Part{Rect: change})
			} else if parts[0].Rect != change {
				for _, rest := range (region.Region{change}).Without(outlines...) {
					parts = append(parts, Part{Rect: narrow(i, rest)})
				}
			}
			for _, part := range parts {
				if part.Tile, part.Grain = i, Of(f.Tiles[i].Pix, part.Rect); !part.Rect.Empty() && !yield(part) {
					return
				}
			}
		}
	}
}

// Pictorial reports whether a part is of a photo. Within an outline that takes less, though a window may lie on a wallpaper.
func (p Part) Pictorial() bool {
	const judgeable = 4 // the narrowest whose rows say anything
	return p.Photo() || p.Outline > 0 && (p.Rect.Dx() < judgeable || !p.Text() && !p.Flat())
}

func outlinePhotos(f *frame.Frame, parts []image.Rectangle) (photos region.Region) {
	limit := region.Region(parts).Bounds()
	for i, part := range parts {
		if part.Dx() <= seedWidth {
			continue
		}
		// A sliver lies along the top or the bottom. One along a side is reached from its neighbour.
		for _, y := range [...]int{part.Min.Y, (part.Min.Y + part.Max.Y) / 2, part.Max.Y - 1} {
			if x, found := slope(f.Tiles[i].Pix.Row(part.Min.X, part.Max.X, y)); found {
				if seed := image.Rect(x, 0, x+seedWidth, 1).Add(image.Pt(part.Min.X, y)); !photos.Overlaps(seed) {
					photos = photos.With(Outline(f, seed, limit))
				}
			}
		}
	}
	return photos
}

func withoutCaptions(f *frame.Frame, changes []image.Rectangle, photos region.Region) region.Region {
	captions := Captions{Frame: f, Earlier: f}
	for _, photo := range photos {
		for i, part := range f.Cells(photo) {
			if part.Overlaps(changes[i]) && Of(f.Tiles[i].Pix, part).partlyText() {
				captions.Search(part, photo)
			}
		}
	}
	return photos.Without(captions.Found...)
}

// slope finds seedWidth gentle steps in a row.
func slope(row []uint32) (start int, found bool) {
	// It looks from the far end of each place, so that most pixels of text are never read.
	for start+seedWidth < len(row) {
		x := start + seedWidth
		for x > start && row[x] != row[x-1] && steep(row[x], row[x-1]) == 0 {
			x--
		}
		if x == start {
			return start, true
		}
		start = x
	}
	return 0, false
}

// Outline grows a part of a photo, within a limit, until it meets a line of one colour on every side.
func Outline(f *frame.Frame, part, limit image.Rectangle) image.Rectangle {
	return region.Grow(part, limit, func(line image.Rectangle) bool {
		first := f.Run(line.Min.X, line.Min.X+1, line.Min.Y)[0]
		for i, part := range f.Cells(line) {
			for y := part.Min.Y; y < part.Max.Y; y++ {
				if row := f.Tiles[i].Pix.Row(part.Min.X, part.Max.X, y); row[0] != first || len(row) > 1 && !frame.Flat(row) {
					return true
				}
			}
		}
		return false
	})
}
