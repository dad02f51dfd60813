// Package banner draws a line of text over a frame, for viewers who must not take it for the live screen.
package banner

import (
	"image"
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/screenrelay/screenrelay/relay/internal/frame"
)

const (
	backdrop = 0x202020
	textSize = 22
)

// Dimmed returns f at a quarter of its brightness, with a line of text across it.
func Dimmed(f *frame.Frame, text string) *frame.Frame {
	b := frame.NewBuilder(frame.Black(f.Size))
	var scratch frame.Pixels
	for _, cell := range f.Cells(f.Bounds()) {
		pix := scratch[:cell.Dx()*cell.Dy()]
		f.Read(pix, cell)
		for i, p := range pix {
			pix[i] = p >> 2 & 0x3F3F3F
		}
		b.Paint(cell, pix)
	}
	draw(b, Area(f.Size), text)
	return b.Commit()
}

// Marked returns f with a line of text across it. Unlike dimming, that changes few tiles, so it crosses a slow link quickly.
func Marked(f *frame.Frame, text string) *frame.Frame {
	b := frame.NewBuilder(f)
	draw(b, Area(f.Size), text)
	return b.Commit()
}

// Area is where the text goes: a whole row of tiles, so that it can be sent without any of the picture.
func Area(size image.Point) image.Rectangle {
	top := (size.Y - 1) / 2 / frame.Side * frame.Side
	return image.Rect(0, top, size.X, min(top+frame.Side, size.Y))
}

// Curtain returns a frame that shows nothing but a line of text.
func Curtain(size image.Point, text string) *frame.Frame { return Marked(frame.Black(size), text) }

var typeface = sync.OnceValue(func() *opentype.Font {
	parsed, _ := opentype.Parse(gomedium.TTF) // compiled in, and drawn by the tests
	return parsed
})

func draw(b *frame.Builder, area image.Rectangle, text string) {
	banner := image.NewAlpha(area)
	face, _ := opentype.NewFace(typeface(), &opentype.FaceOptions{Size: textSize, DPI: 72}) // never fails
	pen := font.Drawer{Dst: banner, Src: image.Opaque, Face: face}
	pen.Dot = fixed.P(max(0, (area.Dx()-pen.MeasureString(text).Ceil())/2), area.Min.Y+(area.Dy()+textSize*2/3)/2)
	pen.DrawString(text)

	pix := make([]uint32, len(banner.Pix))
	for i, ink := range banner.Pix {
		pix[i] = backdrop + uint32(ink)*(0xFF-backdrop&0xFF)/0xFF*0x010101
	}
	b.Paint(banner.Rect, pix)
}
