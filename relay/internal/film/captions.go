package film

import (
	"image"
	"slices"

	"github.com/screenrelay/screenrelay/relay/internal/frame"
	"github.com/screenrelay/screenrelay/relay/internal/region"
	"github.com/screenrelay/screenrelay/relay/internal/texture"
)

// A caption is text on a background of its own that lies over a film: a subtitle, a player's controls, a dialog.

// maxCaptions bounds the parts into which they cut the film.
const maxCaptions = 12

// cell is the grain of the search: small enough that one lies wholly within a caption of one line.
var cell = image.Pt(16, 8)

// keepCaptions returns those in which nothing but text has changed.
func keepCaptions(last, f *frame.Frame, captions region.Region) region.Region {
	return slices.DeleteFunc(slices.Clone(captions), func(caption image.Rectangle) bool {
		for i, part := range f.Cells(caption) {
			pix := f.Tiles[i].Pix
			if change := pix.Difference(last.Tiles[i].Pix, part); filmic(texture.Part{Rect: change, Grain: texture.Of(pix, change)}) {
				return true
			}
		}
		return false
	})
}

// findCaptions adds the text that has kept still since an earlier frame, while the film around it moved.
func findCaptions(earlier, f *frame.Frame, moving, captions region.Region) region.Region {
	var tried region.Region
	for _, spot := range moving {
		for y := roundUp(spot.Min.Y, cell.Y); y+cell.Y <= spot.Max.Y; y += cell.Y {
			for x := roundUp(spot.Min.X, cell.X); x+cell.X <= spot.Max.X && len(captions) < maxCaptions; x += cell.X {
				seed := image.Rect(x, y, x+cell.X, y+cell.Y)
				if !stillText(earlier, f, seed) || captions.Overlaps(seed) || tried.Overlaps(seed) {
					continue
				}
				if caption, found := outlineCaption(earlier, f, seed, spot); found {
					captions = captions.With(caption)
				} else {
					tried = append(tried, caption)
				}
			}
		}
	}
	return captions
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

func stillText(earlier, f *frame.Frame, seed image.Rectangle) bool {
	i := f.Index(seed.Min.X, seed.Min.Y)
	before, pix := earlier.Tiles[i].Pix, f.Tiles[i].Pix
	for y := seed.Min.Y; y < seed.Max.Y && before != pix; y++ {
		if !frame.Equal(before.Row(seed.Min.X, seed.Max.X, y), pix.Row(seed.Min.X, seed.Max.X, y)) {
			return false
		}
	}
	return texture.Of(pix, seed).Text()
}

// outlineCaption grows a seed over the still lines that have some of its background. Stillness alone would run on into the
// scenery of a still camera. It is a caption if most of it is that background, and it holds more than a letter or two.
func outlineCaption(earlier, f *frame.Frame, seed, limit image.Rectangle) (_ image.Rectangle, found bool) {
	background := commonest(f, seed)
	share := func(r image.Rectangle) float64 {
		count := 0
		for p := range texture.Along(r) {
			pixel := texture.At(f, p)
			if pixel != texture.At(earlier, p) {
				return 0
			}
			if pixel == background {
				count++
			}
		}
		return float64(count) / float64(region.Pixels(r))
	}
	caption := region.Grow(seed, limit, func(line image.Rectangle) bool { return share(line) >= 1.0/8 })
	return caption, caption.Dx() >= 3*cell.X && caption.Dy() > cell.Y && share(caption) >= 0.5
}

func commonest(f *frame.Frame, r image.Rectangle) (colour uint32) {
	counts, most := map[uint32]int{}, 0
	for p := range texture.Along(r) {
		pixel := texture.At(f, p)
		if counts[pixel]++; counts[pixel] > most {
			colour, most = pixel, counts[pixel]
		}
	}
	return colour
}
