package vp8

import (
	"encoding/binary"
	"image"
	"slices"
)

// A tile holds a macroblock's pixels in rows of 16: the luma, and under it the two chroma planes side by side.
type tile [lumaBytes + chromaBytes]byte

const (
	lumaBytes   = 16 * 16
	chromaBytes = 16 * 8
)

func (t *tile) luma() []byte   { return t[:lumaBytes] }
func (t *tile) chroma() []byte { return t[lumaBytes:] }

// border is the margin around the luma, in pixels; the chroma has half. It holds a macroblock that a vector has put
// outside the picture, and the pixels around it that interpolation reads.
const border = 32

// A frame is a picture as the decoder holds it, in whole macroblocks. It is laid out like a tile, with borders.
type frame struct {
	pix    []byte
	stride int
	grid   image.Point // in macroblocks
}

// A window is a place in a frame that is 16 pixels wide, in two halves of 8. Those of the luma adjoin, and those of
// the chroma lie in its two planes, so that one kernel serves both.
type window struct {
	*frame
	at   int // the first pixel
	half int // from there to the second half
}

func (w window) moved(x, y int) window {
	w.at += y*w.stride + x
	return w
}

// column returns the offset of pixel x of the first row.
func (w window) column(x int) int { return w.at + x/8*w.half + x%8 }

func (f *frame) resize(grid image.Point) {
	f.grid, f.stride = grid, 16*grid.X+2*border
	// The extra row is for vector loads, which read a few bytes more than they use.
	f.pix = resized(f.pix, f.stride*((16*grid.Y+2*border)*3/2+1))
}

// resized returns n elements of any value, in the memory of s if they fit.
func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// luma and chroma return the windows on a macroblock.
func (f *frame) luma(at image.Point) window {
	return window{f, (border+16*at.Y)*f.stride + border + 16*at.X, 8}
}

func (f *frame) chroma(at image.Point) window {
	top := 16*f.grid.Y + 2*border
	return window{f, (top+border/2+8*at.Y)*f.stride + border/2 + 8*at.X, f.stride / 2}
}

// planes calls visit with each plane's first pixel, size and border.
func (f *frame) planes(visit func(at int, size image.Point, margin int)) {
	chroma := f.chroma(image.Point{})
	visit(f.luma(image.Point{}).at, f.grid.Mul(16), border)
	visit(chroma.at, f.grid.Mul(8), border/2)
	visit(chroma.at+chroma.half, f.grid.Mul(8), border/2)
}

// primeBorders sets the pixels that intra prediction assumes above the picture and to its left.
func (f *frame) primeBorders() {
	f.planes(func(at int, size image.Point, _ int) {
		fill(f.pix[at-f.stride-8:][:size.X+16], 127)
		for y := range size.Y {
			f.pix[at+y*f.stride-1] = 129
		}
	})
}

// extendRow repeats the last pixel of a row of macroblocks, which the next row's last one predicts from.
func (f *frame) extendRow(row int) {
	end := f.luma(image.Pt(f.grid.X, row)).moved(0, 15).at
	fill(f.pix[end:][:8], f.pix[end-1])
}

// extendBorders repeats the outermost pixels, as inter prediction assumes.
func (f *frame) extendBorders() {
	f.planes(func(at int, size image.Point, margin int) {
		row := func(y int) []byte { return f.pix[at+y*f.stride-margin:][:size.X+2*margin] }
		for y := range size.Y {
			r := row(y)
			fill(r[:margin], r[margin])
			fill(r[margin+size.X:], r[margin+size.X-1])
		}
		for y := range margin {
			copy(row(-1-y), row(0))
			copy(row(size.Y+y), row(size.Y-1))
		}
	})
}

// fill sets a multiple of 8 bytes.
func fill(dst []byte, value byte) {
	for ; len(dst) >= 8; dst = dst[8:] {
		binary.LittleEndian.PutUint64(dst, eightTimes(value))
	}
}

func eightTimes(value byte) uint64 { return uint64(value) * 0x0101010101010101 }

func clampByte(v int) byte { return byte(min(max(v, 0), 255)) }

func abs(v int) int { return max(v, -v) }

// gatherPortable copies a window to rows of 16.
func gatherPortable(dst []byte, w window) {
	for i := 0; i < len(dst); i, w.at = i+16, w.at+w.stride {
		copy(dst[i:i+8], w.pix[w.at:])
		copy(dst[i+8:i+16], w.pix[w.at+w.half:])
	}
}

// scatterPortable copies rows of 16 to a window.
func scatterPortable(src []byte, w window) {
	for i := 0; i < len(src); i, w.at = i+16, w.at+w.stride {
		copy(w.pix[w.at:], src[i:i+8])
		copy(w.pix[w.at+w.half:], src[i+8:i+16])
	}
}

// squaredErrorPortable compares a multiple of 32 bytes.
func squaredErrorPortable(a, b []byte) (sum int) {
	for i := range a {
		d := int(a[i]) - int(b[i])
		sum += d * d
	}
	return sum
}

// absoluteErrorPortable compares a tile's luma with a window on luma.
func absoluteErrorPortable(t *tile, w window) (sum int) {
	for y := range 16 {
		for x, p := range w.pix[w.at+y*w.stride:][:16] {
			sum += abs(int(t[16*y+x]) - int(p))
		}
	}
	return sum
}
