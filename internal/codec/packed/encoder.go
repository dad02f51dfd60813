package packed

import (
	"image"
	"slices"

	"github.com/screenrelay/screenrelay/internal/codec/glyph"
)

// An Encoder makes blocks: Begin, any operations, and End. The zero value is ready.
type Encoder struct {
	font   *font   // nil before a key picture
	script *script // nil before a whole picture
	bounds image.Rectangle
	effort effort

	header         Header
	definer, coder coder
	attachments    []byte

	cutter glyph.Cutter
	zipper zipper
	pix    []uint32
	ids    []int
	block  []byte
}

// A Source is a picture of pixels 0x00RRGGBB.
type Source interface {
	// Read fills dst with the rows of r.
	Read(dst []uint32, r image.Rectangle)
}

// Restart makes the next picture a whole one. That must paint the whole screen, and no later one may use an earlier shelf.
func (e *Encoder) Restart() { e.script = nil }

// RestartDue reports whether so much has been written that reading up to here takes long.
func (e *Encoder) RestartDue() bool {
	return e.script != nil && (e.effort.wholeDue() || e.script.prose.crowded() || e.keyDue())
}

func (e *Encoder) keyDue() bool { return e.font == nil || e.effort.keyDue() || e.font.crowded() }

// Begin starts a picture. The first is a whole one, as is one of a new size.
func (e *Encoder) Begin(size image.Point) {
	e.header = Header{Whole: e.script == nil || size != e.bounds.Max}
	if e.header.Key = e.header.Whole && e.keyDue(); e.header.Key {
		e.font = newFont()
	}
	if e.header.Whole {
		e.script, e.bounds = newScript(len(e.font.shapes)), image.Rectangle{Max: size}
		e.header.Changed = e.bounds
	}
	e.effort.begin(e.header)
	e.definer.startWriting()
	e.coder.startWriting()
	e.attachments = e.attachments[:0]
}

// End returns the picture's block, which is valid until the next End. Header explains the arguments.
func (e *Encoder) End(notice, sharpens bool) []byte {
	e.write(op{verb: end}, nil)
	definitions, ops := e.font.finish(&e.definer), e.coder.finish()
	e.header.Notice, e.header.Sharpens = notice, sharpens
	e.block = appendBlock(e.block[:0], e.header, definitions, ops, e.attachments)
	e.effort.end(e.header, len(definitions), len(ops), len(e.block))
	return e.block
}

// Shelve puts the picture as it stands on a shelf, counted from 0.
func (e *Encoder) Shelve(shelf int) { e.write(op{verb: shelve, rect: e.bounds, shelf: shelf}, nil) }

// Unshelve gives r the pixels at a point of the picture on a shelf.
func (e *Encoder) Unshelve(r image.Rectangle, from image.Point, shelf int) {
	e.write(op{verb: unshelve, rect: r, from: from, shelf: shelf}, nil)
}

// Move gives r the pixels at a point.
func (e *Encoder) Move(r image.Rectangle, from image.Point) {
	e.write(op{verb: move, rect: r, from: from}, nil)
}

// Still gives r a JPEG of its size.
func (e *Encoder) Still(r image.Rectangle, file []byte) { e.write(op{verb: still, rect: r}, file) }

// Areas of fewer pixels than this are not worth dividing, nor taking for a photo unseen.
const smallArea = 96 * 96

// Photo is Paint for an area that seems to be a photo.
func (e *Encoder) Photo(r image.Rectangle, from Source) {
	if r.Dx()*r.Dy() < smallArea {
		e.Paint(r, from)
	} else {
		e.write(op{verb: photo, rect: r}, e.zipper.zipPhoto(e.read(from, r), r.Dx()))
	}
}

// Paint gives r exactly the pixels that a source has there.
func (e *Encoder) Paint(r image.Rectangle, from Source) {
	// The margin completes the glyphs at the edge, but a photo in it would spoil the whole.
	if e.paintText(r, from, glyph.Margin) {
		return
	}
	if r.Dx()*r.Dy() >= smallArea { // perhaps only a shadow or a picture spoils it
		first, second := halves(r)
		e.Paint(first, from)
		e.Paint(second, from)
		return
	}
	if e.paintText(r, from, 0) {
		return
	}
	pix := e.read(from, r)
	if asPhoto, asGraphic := e.zipper.zipPhoto(pix, r.Dx()), e.zipper.zipGraphic(pix); len(asPhoto) < len(asGraphic) {
		e.write(op{verb: photo, rect: r}, asPhoto)
	} else {
		e.write(op{verb: graphic, rect: r}, asGraphic)
	}
}

func halves(r image.Rectangle) (first, second image.Rectangle) {
	first, second = r, r
	if middle := r.Min.Add(r.Max).Div(2); r.Dx() > 2*r.Dy() {
		first.Max.X, second.Min.X = middle.X, middle.X
	} else {
		first.Max.Y, second.Min.Y = middle.Y, middle.Y
	}
	return first, second
}

func (e *Encoder) paintText(r image.Rectangle, from Source, margin int) bool {
	around := r.Inset(-margin).Intersect(e.bounds)
	layout := e.cutter.Cut(e.read(from, around), around.Dx(), r.Sub(around.Min))
	if layout == nil || len(layout.Stripes) > maxStripes || !e.font.hasRoomFor(layout.Marks) || !e.script.prose.hasRoomFor(len(layout.Marks)) {
		return false
	}
	known := e.font.pixels
	e.ids = e.ids[:0]
	for i := range layout.Marks {
		e.ids = append(e.ids, e.font.idOf(&e.definer, &layout.Marks[i]))
	}
	e.write(op{verb: text, rect: r}, nil)
	e.script.backdrop.stripes(&e.coder, layout.Stripes, r.Size())
	e.script.prose.write(&e.coder, e.font, layout.Marks, e.ids)
	e.effort.addText(len(layout.Marks), e.font.pixels-known)
	return true
}

func (e *Encoder) read(from Source, r image.Rectangle) []uint32 {
	e.pix = slices.Grow(e.pix[:0], r.Dx()*r.Dy())[:r.Dx()*r.Dy()]
	from.Read(e.pix, r)
	return e.pix
}

func (e *Encoder) write(o op, attachment []byte) {
	o.bytes, e.attachments = len(attachment), append(e.attachments, attachment...)
	e.script.op(&e.coder, o, e.bounds)
	if e.effort.add(o); o.verb >= move {
		e.header.Changed = e.header.Changed.Union(o.rect)
	}
}
