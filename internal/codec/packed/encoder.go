package packed

import (
	"image"
	"slices"

	"github.com/screenrelay/screenrelay/internal/codec/glyph"
)

// An Encoder makes blocks: Begin, any operations, and End. The zero value is ready.
type Encoder struct {
	script *script // nil before a key picture
	bounds image.Rectangle
	effort effort

	header      Header
	coder       coder
	attachments []byte

	cutter glyph.Cutter
	zipper zipper
	pix    []uint32
	block  []byte
}

// A Source is a picture of pixels 0x00RRGGBB.
type Source interface {
	// Read fills dst with the rows of r.
	Read(dst []uint32, r image.Rectangle)
}

// Restart makes the next picture a key. That must paint the whole screen, and no later one may use an earlier shelf.
func (e *Encoder) Restart() { e.script = nil }

// KeyDue reports whether so much has been written since the last key picture that reading up to here takes long.
func (e *Encoder) KeyDue() bool {
	return e.script != nil && (e.effort.due() || e.script.prose.crowded())
}

// Begin starts a picture. The first is a key, as is one of a new size.
func (e *Encoder) Begin(size image.Point) {
	e.header = Header{Key: e.script == nil || size != e.bounds.Max}
	if e.header.Key {
		e.script, e.bounds, e.effort = new(script), image.Rectangle{Max: size}, effort{}
		e.header.Changed = e.bounds
	}
	e.coder.startWriting()
	e.attachments = e.attachments[:0]
}

// End returns the picture's block, which is valid until the next End. Header explains the arguments.
func (e *Encoder) End(notice, sharpens bool) []byte {
	e.write(op{verb: end}, nil)
	ops := e.coder.finish()
	if e.effort.addCoded(len(ops)); e.header.Key {
		e.effort.key = e.effort.spent
	}
	e.header.Notice, e.header.Sharpens = notice, sharpens
	e.block = appendBlock(e.block[:0], e.header, ops, e.attachments)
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

// Photo is Paint for an area that is known to be a photo.
func (e *Encoder) Photo(r image.Rectangle, from Source) {
	e.write(op{verb: photo, rect: r}, e.zipper.zipPhoto(e.read(from, r), r.Dx()))
}

// Paint gives r exactly the pixels that a source has there.
func (e *Encoder) Paint(r image.Rectangle, from Source) {
	// The margin completes the glyphs at the edge, but a photo in it would spoil the whole.
	if e.paintText(r, from, glyph.Margin) || e.paintText(r, from, 0) {
		return
	}
	pix := e.read(from, r)
	if asPhoto, asGraphic := e.zipper.zipPhoto(pix, r.Dx()), e.zipper.zipGraphic(pix); len(asPhoto) < len(asGraphic) {
		e.write(op{verb: photo, rect: r}, asPhoto)
	} else {
		e.write(op{verb: graphic, rect: r}, asGraphic)
	}
}

func (e *Encoder) paintText(r image.Rectangle, from Source, margin int) bool {
	around := r.Inset(-margin).Intersect(e.bounds)
	layout := e.cutter.Cut(e.read(from, around), around.Dx(), r.Sub(around.Min))
	if layout == nil || !e.script.prose.hasRoomFor(layout.Marks) {
		return false
	}
	e.write(op{verb: text, rect: r}, nil)
	e.script.backdrop.stripes(&e.coder, layout.Stripes, r.Size())
	e.script.prose.write(&e.coder, layout.Marks)
	e.effort.addGlyphs(len(layout.Marks))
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
