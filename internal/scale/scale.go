// Package scale resizes pictures.
package scale

import (
	"encoding/binary"
	"image"
	"math"
	"unsafe"
)

// A pixel's four bytes are weighed at once, each in 16 bits of a word, by weights that add up to 256.
const (
	wholeWeight = 256
	lanes       = 0x00FF_00FF_00FF_00FF
	halves      = 0x0080_0080_0080_0080
)

// taps says which source pixels, along one axis, make up a scaled one.
type taps struct {
	first   int
	weights []uint64
}

// To averages by area when it shrinks, so that no thin stroke is skipped, and interpolates when it enlarges.
// The scalers of x/image/draw either skip pixels or take longer than all the rest of a capture.
func To(from *image.RGBA, size image.Point) *image.RGBA {
	if from.Rect.Size() == size {
		return from
	}
	to := image.NewRGBA(image.Rectangle{Max: size})
	across, blended := tapsFor(from.Rect.Dx(), size.X), make([]uint64, from.Rect.Dx())
	for y, down := range tapsFor(from.Rect.Dy(), size.Y) {
		clear(blended)
		for i, weight := range down.weights {
			row := from.Pix[(down.first+i)*from.Stride:][:4*len(blended)]
			for x := range blended {
				pixel := uint64(binary.LittleEndian.Uint32(row[4*x:]))
				blended[x] += (pixel&0x00FF00FF | pixel&0xFF00FF00<<24) * weight
			}
		}
		row := to.Pix[y*to.Stride:]
		for x, t := range across {
			var sum uint64
			for i, weight := range t.weights {
				sum += rounded(blended[t.first+i]) * weight
			}
			sum = rounded(sum)
			binary.LittleEndian.PutUint32(row[4*x:], uint32(sum)|uint32(sum>>32)<<8)
		}
	}
	return to
}

func rounded(weighed uint64) uint64 { return (weighed + halves) >> 8 & lanes }

func tapsFor(from, to int) []taps {
	step, all := float64(from)/float64(to), make([]taps, to)
	for i := range all {
		centre, reach := (float64(i)+0.5)*step, max(1, step)/2
		low, high := max(0, centre-reach), min(float64(from), centre+reach)
		t, given := taps{first: int(low)}, uint64(0)
		for source := t.first; given < wholeWeight; source++ {
			covered := uint64(math.Round(wholeWeight * (min(high, float64(source+1)) - low) / (high - low)))
			t.weights, given = append(t.weights, covered-given), covered
		}
		all[i] = t
	}
	return all
}

// Fit returns size, scaled in proportion to fit a box and by a factor of no more than most. A side of 0 sets no bound.
func Fit(size, box image.Point, most float64) image.Point {
	if box.X > 0 {
		most = min(most, float64(box.X)/float64(size.X))
	}
	if box.Y > 0 {
		most = min(most, float64(box.Y)/float64(size.Y))
	}
	scaled := func(side int) int { return max(1, int(math.Round(float64(side)*most))) }
	return image.Pt(scaled(size.X), scaled(size.Y))
}

// Divided returns a size with each side divided, and rounded up.
func Divided(size image.Point, by int) image.Point { return size.Add(image.Pt(by-1, by-1)).Div(by) }

// Divide shrinks rows of pixels to their Divided size.
func Divide(pix []uint32, size image.Point, by int) []uint32 {
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(&pix[0])), 4*len(pix))
	small := To(&image.RGBA{Pix: bytes, Stride: 4 * size.X, Rect: image.Rectangle{Max: size}}, Divided(size, by))
	return unsafe.Slice((*uint32)(unsafe.Pointer(&small.Pix[0])), len(small.Pix)/4)
}
