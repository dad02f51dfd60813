package main

import (
	"encoding/binary"
	"image"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/scripted"
)

// scribbleArea bounds a frame's change, so that 200 viewers can decode it on a small machine.
var scribbleArea = image.Pt(200, 128)

// A painter draws frames that never repeat: text, photos, fills and scrolls, and the frame's number.
// Unlike the rig's drawing it leaves no pixmaps behind, and cannot fail the trial from the background.
type painter struct {
	display *rig.Display
	root    xproto.Drawable
	gc      xproto.Gcontext
	random  *rand.Rand
	frames  int

	origin image.Point // of the scribble being drawn
	tint   uint32      // makes its glyphs new ones
}

func (r *run) newPainter(display *rig.Display, stream int) *painter {
	conn := display.Conn()
	gc, err := xproto.NewGcontextId(conn)
	rig.Check(r, err)
	root := xproto.Drawable(xproto.Setup(conn).DefaultScreen(conn).Root)
	rig.Check(r, xproto.CreateGCChecked(conn, gc, root, xproto.GcGraphicsExposures, []uint32{0}).Check())
	return &painter{display: display, root: root, gc: gc, random: r.random(stream)}
}

// animate draws a frame after each pause, until stop.
func (s *testbed) animate(p *painter, pause time.Duration) (stop func()) {
	room := s.xvnc.Bounds().Size().Sub(scribbleArea)
	halt := s.repeat(pause, func() {
		p.origin, p.tint = image.Pt(p.random.IntN(room.X+1), p.random.IntN(room.Y+1)), p.random.Uint32()&0x0f0f0f
		scripted.Scribble(p.random, p, scribbleArea)
		p.frames++
		p.origin = image.Point{}
		p.Fill(image.Rect(0, 0, 8, 8), uint32(p.frames))
	})
	s.Cleanup(p.display.Resume) // or a painter that waits for a frozen server could never stop
	return halt
}

// page fills an area with new text, which appears all at once.
func (p *painter) page(area image.Rectangle) (show func()) {
	conn, size := p.display.Conn(), area.Size()
	pixmap, _ := xproto.NewPixmapId(conn) // a bad one draws nothing, and no viewer gets its update
	xproto.CreatePixmap(conn, 24, pixmap, p.root, uint16(size.X), uint16(size.Y))
	p.put(xproto.Drawable(pixmap), image.Rectangle{Max: size}, scripted.Text(p.random, size))
	return func() { p.display.Draw(area.Min, xproto.Drawable(pixmap), image.Rectangle{Max: size}) }
}

func (p *painter) put(on xproto.Drawable, r image.Rectangle, pix []uint32) {
	const pixelsInARequest = 60_000
	y := r.Min.Y
	for band := range slices.Chunk(pix, pixelsInARequest/r.Dx()*r.Dx()) {
		data := make([]byte, 0, 4*len(band))
		for _, pixel := range band {
			data = binary.LittleEndian.AppendUint32(data, pixel^p.tint)
		}
		rows := len(band) / r.Dx()
		_ = xproto.PutImageChecked(p.display.Conn(), xproto.ImageFormatZPixmap, on, p.gc,
			uint16(r.Dx()), uint16(rows), int16(r.Min.X), int16(y), 0, 24, data).Check()
		y += rows
	}
}

func (p *painter) Resize(image.Point) {}

func (p *painter) Paint(r image.Rectangle, pix []uint32) { p.put(p.root, r.Add(p.origin), pix) }

func (p *painter) Fill(r image.Rectangle, colour uint32) {
	p.tint = 0
	p.Paint(r, slices.Repeat([]uint32{colour}, r.Dx()*r.Dy()))
}

func (p *painter) Copy(r image.Rectangle, from image.Point) {
	to, from := r.Min.Add(p.origin), from.Add(p.origin)
	xproto.CopyArea(p.display.Conn(), p.root, p.root, p.gc, int16(from.X), int16(from.Y), int16(to.X), int16(to.Y), uint16(r.Dx()), uint16(r.Dy()))
}
