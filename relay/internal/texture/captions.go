package texture

import (
	"image"

	"github.com/screenrelay/screenrelay/relay/internal/frame"
	"github.com/screenrelay/screenrelay/relay/internal/region"
)

// maxCaptions bounds the parts into which they cut a picture, and maxRejected the work on one that only seems to have some.
const maxCaptions, maxRejected = 12, 256

// cell is the grain of the search: small enough that one lies wholly within a caption of one line.
var cell = image.Pt(16, 8)

// Captions finds text that lies over a photo or a film on a background of its own: a label, a subtitle, a dialog.
type Captions struct {
	Frame   *frame.Frame
	Earlier *frame.Frame // since which a caption must have kept still; Frame itself if that does not matter
	Found   region.Region

	rejected region.Region
}

// Search adds the captions that have letters in an area, as far as they reach within a limit.
func (c *Captions) Search(area, limit image.Rectangle) {
	for y := roundUp(area.Min.Y, cell.Y); y+cell.Y <= area.Max.Y; y += cell.Y {
		for x := roundUp(area.Min.X, cell.X); x+cell.X <= area.Max.X && len(c.Found) < maxCaptions && len(c.rejected) < maxRejected; x += cell.X {
			if seed := image.Rect(x, y, x+cell.X, y+cell.Y); c.lettered(seed) && !c.Found.Overlaps(seed) && !c.rejected.Overlaps(seed) {
				c.outline(seed, limit)
			}
		}
	}
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

func (c *Captions) lettered(seed image.Rectangle) bool {
	i := c.Frame.Index(seed.Min.X, seed.Min.Y)
	pix := c.Frame.Tiles[i].Pix
	return pix.Against(seed, c.Earlier.Tiles[i].Pix, seed.Min).UnequalRows() == 0 && Of(pix, seed).Text()
}

// outline grows a seed over the still lines that have some of its background. Stillness alone would run on into the
// scenery of a still camera. It is a caption if most of it is that background, and it holds more than a letter or two.
func (c *Captions) outline(seed, limit image.Rectangle) {
	background := commonest(c.Frame, seed)
	caption := region.Grow(seed, limit, func(line image.Rectangle) bool { return 8*c.count(background, line) >= region.Pixels(line) })
	if caption.Dx() >= 3*cell.X && caption.Dy() > cell.Y && 2*c.count(background, caption) >= region.Pixels(caption) {
		c.Found = c.Found.With(caption)
	} else {
		c.rejected = append(c.rejected, caption)
	}
}

// count returns how many pixels of r have a colour, or 0 unless all of r has kept still.
func (c *Captions) count(colour uint32, r image.Rectangle) (count int) {
	for i, part := range c.Frame.Cells(r) {
		pix := c.Frame.Tiles[i].Pix
		if !pix.Difference(c.Earlier.Tiles[i].Pix, part).Empty() {
			return 0
		}
		for y := part.Min.Y; y < part.Max.Y; y++ {
			for _, pixel := range pix.Row(part.Min.X, part.Max.X, y) {
				if pixel == colour {
					count++
				}
			}
		}
	}
	return count
}

// commonest returns the colour that most pixels of a cell have.
func commonest(f *frame.Frame, seed image.Rectangle) (colour uint32) {
	counts, most := map[uint32]int{}, 0
	for y := seed.Min.Y; y < seed.Max.Y; y++ {
		for _, pixel := range f.Run(seed.Min.X, seed.Max.X, y) {
			if counts[pixel]++; counts[pixel] > most {
				colour, most = pixel, counts[pixel]
			}
		}
	}
	return colour
}
