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

	parent  uint64          // the serial of the tile that a Builder replaced with it, or 0
	changed image.Rectangle // where it differs from that one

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

// Difference is that of the two tiles' pixels in cell, their part of the screen. For the tile that t replaced it is known already.
func (t *Tile) Difference(old *Tile, cell image.Rectangle) image.Rectangle {
	if t.parent == old.Serial && t.changed.In(cell) {
		return t.changed
	}
	return t.Pix.Difference(old.Pix, cell)
}

// Flat reports whether cell, the tile's part of the screen, has one colour.
func (t *Tile) Flat(cell image.Rectangle) bool {
	return Flat(t.Pix[:cell.Dx()]) && blockEqual(t.Pix[:], t.Pix[:], 0, cell.Dx(), cell.Dy())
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
	if !r.Empty() {
		blockCopy(p.from(r.Min), from.from(r.Min), Side, r.Dx(), r.Dy())
	}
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
