// Package frame holds pictures as immutable grids of tiles that share unchanged storage.
package frame

import (
	"image"
	"iter"
	"time"
)

// A Grid cuts a screen into tiles, numbered row by row.
type Grid struct{ Size image.Point }

func (g Grid) Columns() int { return (g.Size.X + Side - 1) / Side }

// Len is the number of tiles.
func (g Grid) Len() int { return g.Columns() * ((g.Size.Y + Side - 1) / Side) }

func (g Grid) Bounds() image.Rectangle { return image.Rectangle{Max: g.Size} }

// Index is the number of the tile that holds a pixel.
func (g Grid) Index(x, y int) int { return y/Side*g.Columns() + x/Side }

// Cell is the part of the screen that tile i covers.
func (g Grid) Cell(i int) image.Rectangle {
	x, y := i%g.Columns()*Side, i/g.Columns()*Side
	return image.Rectangle{image.Pt(x, y), image.Pt(min(x+Side, g.Size.X), min(y+Side, g.Size.Y))}
}

// Cells yields each tile that r touches, with the part of r inside it.
func (g Grid) Cells(r image.Rectangle) iter.Seq2[int, image.Rectangle] {
	return func(yield func(int, image.Rectangle) bool) {
		r := r.Intersect(g.Bounds())
		for y := r.Min.Y; y < r.Max.Y; y = y | (Side - 1) + 1 {
			for x := r.Min.X; x < r.Max.X; x = x | (Side - 1) + 1 {
				end := image.Pt(min(x|(Side-1)+1, r.Max.X), min(y|(Side-1)+1, r.Max.Y))
				if !yield(g.Index(x, y), image.Rectangle{image.Pt(x, y), end}) {
					return
				}
			}
		}
	}
}

// A Frame is one picture. Nothing in it changes after it is made.
type Frame struct {
	Grid
	Tiles  []*Tile   // in a record of what a viewer holds, nil marks an unknown tile
	Serial uint64    // later frames have higher ones
	ReadAt time.Time // when its first pixel came from the upstream
}

// Black returns a frame that pins no storage of its own.
func Black(size image.Point) *Frame {
	f := &Frame{Grid: Grid{size}, Serial: serials.Add(1)}
	f.Tiles = make([]*Tile, f.Len())
	for i := range f.Tiles {
		f.Tiles[i] = blackTile
	}
	return f
}

// Run returns the pixels of row y from x0 up to x1 or the end of x0's tile, whichever is first; nil if that tile is unknown.
func (f *Frame) Run(x0, x1, y int) []uint32 {
	t := f.Tiles[f.Index(x0, y)]
	if t == nil {
		return nil
	}
	return t.Pix.Row(x0, min(x1, x0|(Side-1)+1), y)
}

// Read fills dst with the rows of r.
func (f *Frame) Read(dst []uint32, r image.Rectangle) {
	stride := r.Dx()
	for i, part := range f.Cells(r) {
		pix := f.Tiles[i].Pix
		at := (part.Min.Y-r.Min.Y)*stride + part.Min.X - r.Min.X
		for y := part.Min.Y; y < part.Max.Y; y++ {
			copy(dst[at:], pix.Row(part.Min.X, part.Max.X, y))
			at += stride
		}
	}
}

// Image returns a copy that the caller owns.
func (f *Frame) Image() *image.RGBA {
	img := image.NewRGBA(f.Bounds())
	for i, cell := range f.Cells(f.Bounds()) {
		for y := cell.Min.Y; y < cell.Max.Y; y++ {
			out := img.Pix[img.PixOffset(cell.Min.X, y):]
			for x, p := range f.Tiles[i].Pix.Row(cell.Min.X, cell.Max.X, y) {
				*(*[4]byte)(out[4*x:]) = [4]byte{byte(p >> 16), byte(p >> 8), byte(p), 0xFF}
			}
		}
	}
	return img
}

// Fitted crops or pads the frame, for a viewer that cannot change size. It keeps the serial.
func (f *Frame) Fitted(size image.Point) *Frame {
	fitted := Black(size)
	fitted.Serial, fitted.ReadAt = f.Serial, f.ReadAt
	for i, cell := range fitted.Cells(f.Bounds()) {
		fitted.Tiles[i] = f.Tiles[f.Index(cell.Min.X, cell.Min.Y)]
	}
	return fitted
}
