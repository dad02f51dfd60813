// Package reel knows a film's true frames, and says which of them a picture shows and how well.
package reel

import (
	"image"
	"math"
	"slices"
)

const (
	// A sketch has one value for each square of grain pixels a side, so blur and noise hardly change it.
	grain = 4
	// A region, of this many values of a sketch a side, is the least that can be told to come from another frame.
	regionSide = 8
	// A region is foreign if its mean square error exceeds plainError, and another frame's is foreignRatio times less.
	// A coarse coding of the right frame does not look that much more like a wrong one.
	plainError, foreignRatio = 25, 6
)

// A Reel is the frames of one film.
type Reel struct {
	Covered image.Rectangle // a part that is not film, and counts for no error

	frames []frame
}

type frame struct {
	luma   *image.Gray
	sketch []byte // region by region
}

// Add appends a frame.
func (r *Reel) Add(img *image.RGBA) { r.frames = append(r.frames, r.study(img)) }

// A Match is the frame nearest to a picture.
type Match struct {
	Frame int
	Error float64 // the mean square, of luma
	Whole bool    // no region is plainly from another frame
}

// Match compares a picture with the candidates. It is quickest with the likeliest first.
func (r *Reel) Match(img *image.RGBA, candidates []int) Match {
	seen := r.study(img)
	var m Match
	least := math.MaxInt
	for _, n := range candidates {
		if e := squares(seen.sketch, r.frames[n].sketch, least); e < least {
			m.Frame, least = n, e
		}
	}
	pixels := len(seen.luma.Pix) - r.Covered.Dx()*r.Covered.Dy()
	m.Error = float64(squares(seen.luma.Pix, r.frames[m.Frame].luma.Pix, math.MaxInt)) / float64(pixels)
	m.Whole = !r.hasForeignRegion(seen, m.Frame, candidates)
	return m
}

func (r *Reel) hasForeignRegion(seen frame, nearest int, candidates []int) bool {
	const values = regionSide * regionSide
	for at := 0; at < len(seen.sketch); at += values {
		from := func(n int) int { return squares(seen.sketch[at:][:values], r.frames[n].sketch[at:], math.MaxInt) }
		if e := from(nearest); e > plainError*values && slices.ContainsFunc(candidates, func(n int) bool { return foreignRatio*from(n) < e }) {
			return true
		}
	}
	return false
}

// PSNR converts a mean square error to decibels.
func PSNR(meanSquare float64) float64 { return 10 * math.Log10(255*255/meanSquare) }

func (r *Reel) study(img *image.RGBA) frame {
	const side = grain * regionSide
	luma := image.NewGray(img.Rect)
	across, down := (img.Rect.Dx()+side-1)/side, (img.Rect.Dy()+side-1)/side
	sums := make([]uint16, across*down*regionSide*regionSide)
	for y := range img.Rect.Dy() {
		for x := range img.Rect.Dx() {
			if image.Pt(x, y).In(r.Covered) {
				continue
			}
			rgb := img.Pix[y*img.Stride+4*x:][:3]
			level := (19595*int(rgb[0]) + 38470*int(rgb[1]) + 7471*int(rgb[2]) + 1<<15) >> 16 // BT.601
			luma.Pix[y*luma.Stride+x] = byte(level)
			sums[((y/side*across+x/side)*regionSide+y%side/grain)*regionSide+x%side/grain] += uint16(level)
		}
	}
	sketch := make([]byte, len(sums))
	for i, sum := range sums {
		sketch[i] = byte((sum + grain*grain/2) / (grain * grain))
	}
	return frame{luma, sketch}
}

// squares sums the squared differences, and gives up once they pass a limit.
func squares(a, b []byte, limit int) (sum int) {
	for i := 0; i < len(a) && sum <= limit; i++ {
		difference := int(a[i]) - int(b[i])
		sum += difference * difference
	}
	return sum
}
