package rfb

import (
	"bytes"
	"image"
	"io"
	"iter"
	"slices"
	"sync"
	"unsafe"
)

// scratch is the memory for decoding one rectangle. Clients share it through a
// pool, so an idle one holds none.
type scratch struct {
	pix     []uint32
	palette [256]uint32
	packed  []byte       // as it came off the wire
	plain   bytes.Buffer // inflated

	source   bytes.Reader
	inflater io.Reader
	bounded  io.LimitedReader
}

var scratchPool = sync.Pool{New: func() any { return new(scratch) }}

func (s *scratch) pixels(r image.Rectangle) []uint32 {
	n := r.Dx() * r.Dy()
	s.pix = slices.Grow(s.pix[:0], n)[:n]
	return s.pix
}

// read returns the next n bytes. Memory grows as they arrive, not on the peer's word.
func (s *scratch) read(in *reader, n int) []byte {
	const step = 1 << 20
	s.packed = s.packed[:0]
	for len(s.packed) < n && in.err == nil {
		have, more := len(s.packed), min(n-len(s.packed), step)
		s.packed = slices.Grow(s.packed, more)[:have+more]
		in.fill(s.packed[have:])
	}
	return s.packed
}

// pixelBytes is the memory of pix: on a little-endian machine, its [NativeFormat].
func pixelBytes(pix []uint32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(pix))), 4*len(pix))
}

// bands cuts r into pieces of at most 512 KiB, which stay in the processor's
// cache until the canvas has seen them. The cuts fall on screen rows that are
// multiples of 64, or of 16 if r is very wide, to suit canvases made of tiles.
func bands(r image.Rectangle) iter.Seq[image.Rectangle] {
	const bandPixels = 128 << 10
	return func(yield func(image.Rectangle) bool) {
		if r.Empty() {
			return
		}
		rows, grid := bandPixels/r.Dx(), 64
		if rows < grid {
			grid = 16
		}
		for band := r; band.Min.Y < r.Max.Y; band.Min.Y = band.Max.Y {
			band.Max.Y = r.Max.Y
			if band.Dy() > rows {
				band.Max.Y = (band.Min.Y + rows) / grid * grid
			}
			if !yield(band) {
				return
			}
		}
	}
}
