package rfb

import "image"

// Canvas is what a [Client] draws on. Rectangles are never empty and always lie
// within the screen.
type Canvas interface {
	// Resize gives the screen a new size. The old pixels mean nothing now.
	Resize(size image.Point)
	// Paint sets r to pix, row by row. Pix is valid only during the call. A large
	// Raw or Tight rectangle comes in bands, cut at rows that are multiples of 16.
	Paint(r image.Rectangle, pix []uint32)
	// Fill sets r to one colour.
	Fill(r image.Rectangle, colour uint32)
	// Copy sets r to the pixels whose top left corner is from. The two may overlap.
	Copy(r image.Rectangle, from image.Point)
}

// Picture is a plain [Canvas]. It is not safe for concurrent use.
type Picture struct {
	Size image.Point
	Pix  []uint32 // row by row; the top byte of each means nothing
}

// NewPicture returns a black picture.
func NewPicture(size image.Point) *Picture {
	return &Picture{Size: size, Pix: make([]uint32, size.X*size.Y)}
}

// Bounds is the whole picture's rectangle.
func (p *Picture) Bounds() image.Rectangle { return image.Rectangle{Max: p.Size} }

// Resize implements [Canvas].
func (p *Picture) Resize(size image.Point) { *p = *NewPicture(size) }

// Paint implements [Canvas].
func (p *Picture) Paint(r image.Rectangle, pix []uint32) {
	for y := range r.Dy() {
		copy(p.row(r, y), pix[y*r.Dx():])
	}
}

// Fill implements [Canvas].
func (p *Picture) Fill(r image.Rectangle, colour uint32) {
	first := p.row(r, 0)
	for x := range first {
		first[x] = colour
	}
	for y := 1; y < r.Dy(); y++ {
		copy(p.row(r, y), first)
	}
}

// Copy implements [Canvas].
func (p *Picture) Copy(r image.Rectangle, from image.Point) {
	source := r.Add(from.Sub(r.Min))
	for y := range r.Dy() {
		if from.Y < r.Min.Y { // moving down: read each row before overwriting it
			y = r.Dy() - 1 - y
		}
		copy(p.row(r, y), p.row(source, y))
	}
}

func (p *Picture) row(r image.Rectangle, y int) []uint32 {
	return p.Pix[(r.Min.Y+y)*p.Size.X+r.Min.X:][:r.Dx()]
}

// Image returns an opaque copy of the picture.
func (p *Picture) Image() *image.RGBA {
	img := image.NewRGBA(p.Bounds())
	for i, v := range p.Pix {
		rgba := img.Pix[4*i : 4*i+4]
		rgba[0], rgba[1], rgba[2], rgba[3] = byte(v>>16), byte(v>>8), byte(v), 0xFF
	}
	return img
}
