package scripted

import (
	"image"
	"math/rand/v2"

	"github.com/screenrelay/screenrelay/rfb"
)

// Scribble does one random thing that desktops do, and returns the area touched.
func Scribble(random *rand.Rand, c rfb.Canvas, size image.Point) image.Rectangle {
	screen := image.Rectangle{Max: size}
	corner := image.Pt(random.IntN(size.X), random.IntN(size.Y))
	r := image.Rectangle{corner, corner.Add(image.Pt(1, 1))}.Inset(-random.IntN(size.X / 2)).Intersect(screen)
	switch random.IntN(8) {
	case 0:
		c.Fill(r, random.Uint32()>>8)
	case 1:
		c.Paint(r, Photo(random, r.Size()))
	case 2:
		r = image.Rectangle{corner, corner.Add(image.Pt(8, 13))}.Intersect(screen)
		fallthrough
	case 3, 4:
		c.Paint(r, Text(random, r.Size()))
	default:
		offset := image.Pt(random.IntN(2)*(random.IntN(81)-40), random.IntN(2)*(random.IntN(81)-40))
		if r = r.Intersect(screen.Sub(offset)); !r.Empty() {
			c.Copy(r, r.Min.Add(offset))
		}
	}
	return r
}

// Text returns lines of glyphs from a small alphabet, dark on light.
//
//go:norace
func Text(random *rand.Rand, size image.Point) []uint32 {
	const width, height = 8, 16
	shades := [4]uint32{0xFFFFFF, 0xFFFFFF, 0x808080, 0x101010}
	letters := make([]uint64, (size.X/width+1)*(size.Y/height+1))
	for i := range letters {
		letters[i] = random.Uint64N(40)
	}
	pix := make([]uint32, size.X*size.Y)
	for i := range pix {
		x, y := i%size.X, i/size.X
		pix[i] = shades[0]
		if letter := letters[y/height*(size.X/width+1)+x/width]; letter > 0 && x%width < 6 && y%height < 11 {
			dot := (letter<<8 + uint64(y%height*width+x%width)) * 0x9E3779B97F4A7C15
			pix[i] = shades[(dot^dot>>29)*0xBF58476D1CE4E5B9>>62]
		}
	}
	return pix
}

// Photo returns gentle slopes with grain.
//
//go:norace
func Photo(random *rand.Rand, size image.Point) []uint32 {
	pix := make([]uint32, size.X*size.Y)
	phase := random.IntN(200)
	wave := func(n int) uint32 { return uint32(max(n%400-200, 200-n%400) + random.IntN(8)) }
	for i := range pix {
		x, y := i%size.X+phase, i/size.X+phase
		pix[i] = wave(x)<<16 | wave(x+y)<<8 | wave(y)
	}
	return pix
}
