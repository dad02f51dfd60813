package rig

import (
	"image"
	"image/draw"

	"github.com/jezek/xgb/xproto"
)

const (
	depth = 24
	// maxImageBytes is what fits one X11 request beside its header.
	maxImageBytes = 1<<18 - 64
)

// Paint draws img straight on the screen, over any windows, with its top left corner at the point.
func (d *Display) Paint(at image.Point, img image.Image) {
	d.tb.Helper()
	d.Draw(at, d.Upload(img), image.Rectangle{Max: img.Bounds().Size()})
}

// Fill paints a rectangle of the screen in the colour 0xRRGGBB.
func (d *Display) Fill(r image.Rectangle, colour uint32) {
	d.tb.Helper()
	xproto.ChangeGC(d.conn, d.gc, xproto.GcForeground, []uint32{colour})
	area := xproto.Rectangle{X: int16(r.Min.X), Y: int16(r.Min.Y), Width: uint16(r.Dx()), Height: uint16(r.Dy())}
	Check(d.tb, xproto.PolyFillRectangleChecked(d.conn, xproto.Drawable(d.root), d.gc, []xproto.Rectangle{area}).Check())
}

// Copy copies the part r of the screen to a point, which Xvnc reports as a CopyRect.
func (d *Display) Copy(to image.Point, r image.Rectangle) {
	d.tb.Helper()
	d.Draw(to, xproto.Drawable(d.root), r)
}

// Draw copies the part r of an uploaded picture to the screen in one step.
func (d *Display) Draw(at image.Point, picture xproto.Drawable, r image.Rectangle) {
	d.tb.Helper()
	Check(d.tb, xproto.CopyAreaChecked(d.conn, picture, xproto.Drawable(d.root), d.gc,
		int16(r.Min.X), int16(r.Min.Y), int16(at.X), int16(at.Y), uint16(r.Dx()), uint16(r.Dy())).Check())
}

// Upload stores img in the X server, for Draw.
func (d *Display) Upload(img image.Image) xproto.Drawable {
	d.tb.Helper()
	size := img.Bounds().Size()
	native := image.NewRGBA(image.Rectangle{Max: size})
	draw.Draw(native, native.Rect, img, img.Bounds().Min, draw.Src)
	swapRedAndBlue(native.Pix)

	pixmap := xproto.Drawable(d.newID())
	xproto.CreatePixmap(d.conn, depth, xproto.Pixmap(pixmap), xproto.Drawable(d.root), uint16(size.X), uint16(size.Y))
	band := maxImageBytes / native.Stride
	for y := 0; y < size.Y; y += band {
		rows := min(band, size.Y-y)
		Check(d.tb, xproto.PutImageChecked(d.conn, xproto.ImageFormatZPixmap, pixmap, d.gc,
			uint16(size.X), uint16(rows), 0, int16(y), 0, depth, native.Pix[y*native.Stride:][:rows*native.Stride]).Check())
	}
	return pixmap
}

// Show opens a borderless window on img. Unlike what Paint draws, it survives being covered.
func (d *Display) Show(at image.Point, img image.Image) {
	d.tb.Helper()
	window, size := xproto.Window(d.newID()), img.Bounds().Size()
	xproto.CreateWindow(d.conn, depth, window, d.root, int16(at.X), int16(at.Y), uint16(size.X), uint16(size.Y), 0,
		xproto.WindowClassInputOutput, 0, xproto.CwBackPixmap|xproto.CwOverrideRedirect, []uint32{uint32(d.Upload(img)), 1})
	Check(d.tb, xproto.MapWindowChecked(d.conn, window).Check())
}
