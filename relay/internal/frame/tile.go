package frame

import (
	"bytes"
	"image"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/screenrelay/screenrelay/internal/picture"
)

// Side is the width and height of a tile in pixels.
const Side = picture.TileSide

// TileBytes is the storage that one tile pins.
const TileBytes = Side * Side * 4

// Pixels is a tile's storage: rows of 0x00RRGGBB.
type Pixels [Side * Side]uint32

type Hash = xxh3.Uint128

// A Tile is one square of a frame. It never changes once its frame is committed.
type Tile struct {
	Pix    *Pixels // apart from the header, so that it fills a size class exactly
	Serial uint64  // unique in this process, and never 0
	Born   time.Time

	hashOnce sync.Once
	hash     Hash
}

var (
	serials   atomic.Uint64
	blackTile = NewTile(new(Pixels), time.Time{})
)

// NewTile takes ownership of pix.
func NewTile(pix *Pixels, born time.Time) *Tile {
	return &Tile{Pix: pix, Serial: serials.Add(1), Born: born}
}

// Hash is computed on first use: most tiles are replaced before anyone asks.
func (t *Tile) Hash() Hash {
	t.hashOnce.Do(func() { t.hash = xxh3.Hash128(Bytes(t.Pix[:])) })
	return t.hash
}

// Flat reports whether cell, the tile's part of the screen, has one colour.
func (t *Tile) Flat(cell image.Rectangle) bool {
	top := t.Pix[:cell.Dx()]
	for y := 1; y < cell.Dy(); y++ {
		if !Equal(t.Pix[y*Side:][:len(top)], top) {
			return false
		}
	}
	return Flat(top)
}

// Clone copies the pixels without clearing the new storage first.
func (p *Pixels) Clone() *Pixels {
	return (*Pixels)(append([]uint32(nil), p[:]...))
}

// Row returns the part of screen row y from x0 to x1, which must lie in this tile.
func (p *Pixels) Row(x0, x1, y int) []uint32 {
	start := y&(Side-1)*Side + x0&(Side-1)
	return p[start : start+x1-x0]
}

// Paste copies r, in screen coordinates and within one tile, from another version of that tile.
func (p *Pixels) Paste(from *Pixels, r image.Rectangle) {
	for y := r.Min.Y; y < r.Max.Y; y++ {
		copy(p.Row(r.Min.X, r.Max.X, y), from.Row(r.Min.X, r.Max.X, y))
	}
}

// Difference returns the smallest rectangle within r outside which p and q agree.
func (p *Pixels) Difference(q *Pixels, r image.Rectangle) image.Rectangle {
	same := func(y int) bool { return Equal(p.Row(r.Min.X, r.Max.X, y), q.Row(r.Min.X, r.Max.X, y)) }
	for r.Min.Y < r.Max.Y && same(r.Min.Y) {
		r.Min.Y++
	}
	if r.Empty() {
		return image.Rectangle{}
	}
	for same(r.Max.Y - 1) {
		r.Max.Y--
	}
	left, right := r.Dx(), 0
	for y := r.Min.Y; y < r.Max.Y && (left > 0 || right < r.Dx()); y++ {
		a, b := p.Row(r.Min.X, r.Max.X, y), q.Row(r.Min.X, r.Max.X, y)
		if !Equal(a[:left], b[:left]) {
			left = CommonPrefix(a, b)
		}
		if !Equal(a[right:], b[right:]) {
			right = len(a) - CommonSuffix(a, b)
		}
	}
	return image.Rect(r.Min.X+left, r.Min.Y, r.Min.X+right, r.Max.Y)
}

// Bytes views pixels as memory, for the runtime's vectorised comparison and for hashing.
func Bytes(pix []uint32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(pix))), 4*len(pix))
}

func Equal(a, b []uint32) bool { return bytes.Equal(Bytes(a), Bytes(b)) }

func Flat(pix []uint32) bool { return Equal(pix[1:], pix[:len(pix)-1]) }

// CommonPrefix counts the leading pixels that two equally long runs share.
func CommonPrefix(a, b []uint32) int {
	for i, p := range a {
		if p != b[i] {
			return i
		}
	}
	return len(a)
}

// CommonSuffix counts the trailing pixels that two equally long runs share.
func CommonSuffix(a, b []uint32) int {
	for i := len(a) - 1; i >= 0; i-- {
		if a[i] != b[i] {
			return len(a) - 1 - i
		}
	}
	return len(a)
}
