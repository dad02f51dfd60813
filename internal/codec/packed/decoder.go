package packed

import (
	"bytes"
	"errors"
	"image"
	"image/draw"
	"image/jpeg"
	"slices"

	"github.com/screenrelay/screenrelay/internal/codec/glyph"
	"github.com/screenrelay/screenrelay/rfb"
)

// maxScreenSide is the most that the relay accepts of a source.
const maxScreenSide = 8192

// A Decoder plays blocks in order, from a key picture on. The zero value is ready.
type Decoder struct {
	font    *font   // nil before a key picture, and after damage
	script  *script // nil from a skipped block to the next whole picture
	defined int     // how many glyphs the font had before the present block
	shelves [Shelves]rfb.Picture

	coder   coder
	zipper  zipper
	stripes []glyph.Stripe
	pix     []uint32
}

// Apply draws a block that HeaderOf knows on the picture of the blocks before it. After an error that may hold a part of the block.
func (d *Decoder) Apply(block []byte, p *rfb.Picture) (err error) {
	defer d.report(&err)
	h, ops, attachments := d.open(block)
	if h.Whole {
		d.restart(p, h.Changed.Size())
	}
	require(d.script != nil, "the whole picture before it is missing")
	require(h.Changed.In(p.Bounds()), "it does not fit the screen")
	for d.coder.startReading(ops); ; {
		o := d.script.op(&d.coder, op{}, p.Bounds())
		if o.verb == end {
			return nil
		}
		require(o.bytes <= len(attachments), "its attachments are cut short")
		d.perform(o, attachments[:o.bytes], p)
		attachments = attachments[o.bytes:]
	}
}

// Skip passes over a block far sooner than Apply does. The next that is applied must be Whole.
func (d *Decoder) Skip(block []byte) (err error) {
	defer d.report(&err)
	d.open(block)
	d.script = nil
	return nil
}

// open takes in a block's glyphs, and returns the rest.
func (d *Decoder) open(block []byte) (h Header, ops, attachments []byte) {
	h, _ = HeaderOf(block)
	definitions, ops, attachments := split(block)
	if h.Key {
		d.font, d.script = newFont(), nil
	}
	require(d.font != nil, "the key picture before it is missing")
	d.defined = len(d.font.shapes)
	d.font.read(&d.coder, definitions)
	return h, ops, attachments
}

// report turns damage into an error. It must be deferred.
func (d *Decoder) report(err *error) {
	switch why := recover().(type) {
	case nil:
	case damage:
		d.font, *err = nil, errors.New("a picture cannot be read: "+string(why))
	default:
		panic(why)
	}
}

func (d *Decoder) restart(p *rfb.Picture, size image.Point) {
	require(min(size.X, size.Y) > 0 && max(size.X, size.Y) <= maxScreenSide, "its size is impossible")
	if p.Size != size {
		p.Resize(size)
	}
	d.script = newScript(d.defined)
	for i := range d.shelves {
		d.shelves[i].Size = image.Point{}
	}
}

func (d *Decoder) perform(o op, attachment []byte, p *rfb.Picture) {
	switch shelf := &d.shelves[o.shelf]; o.verb {
	case shelve:
		shelf.Size, shelf.Pix = p.Size, append(shelf.Pix[:0], p.Pix...)
	case unshelve:
		require(shelf.Size == p.Size, "a shelf is empty")
		for y := range o.rect.Dy() {
			copy(row(p, o.rect, y), row(shelf, o.rect.Add(o.from.Sub(o.rect.Min)), y))
		}
	case move:
		p.Copy(o.rect, o.from)
	case text:
		d.paintText(p, o.rect)
	default:
		p.Paint(o.rect, d.unpack(o, attachment))
	}
}

func row(p *rfb.Picture, r image.Rectangle, y int) []uint32 {
	return p.Pix[(r.Min.Y+y)*p.Size.X+r.Min.X:][:r.Dx()]
}

func (d *Decoder) paintText(p *rfb.Picture, r image.Rectangle) {
	d.stripes = d.script.backdrop.stripes(&d.coder, d.stripes, r.Size())
	background, stripes := d.pixels(r.Dx()), d.stripes
	clear(background)
	for y := range r.Dy() {
		for ; len(stripes) > 0 && stripes[0].Y == y; stripes = stripes[1:] {
			for x := stripes[0].Left; x < stripes[0].Right; x++ {
				background[x] = stripes[0].Colour
			}
		}
		copy(row(p, r, y), background)
	}
	d.script.prose.read(&d.coder, d.font, func(s *shape, at image.Point) {
		at = at.Add(r.Min)
		shown := image.Rectangle{at, at.Add(s.size)}.Intersect(r)
		for y := range shown.Dy() {
			out := row(p, shown, y)
			for x, ink := range s.pix[(shown.Min.Y-at.Y+y)*s.size.X+shown.Min.X-at.X:][:len(out)] {
				if ink != 0 {
					out[x] = ink &^ glyph.Opaque
				}
			}
		}
	})
}

func (d *Decoder) pixels(n int) []uint32 {
	d.pix = slices.Grow(d.pix[:0], n)[:n]
	return d.pix
}

// unpack returns the pixels in an attachment.
func (d *Decoder) unpack(o op, attachment []byte) []uint32 {
	size := o.rect.Size()
	pix := d.pixels(size.X * size.Y)
	switch o.verb {
	case photo:
		d.zipper.unzipPhoto(pix, size.X, attachment)
	case graphic:
		d.zipper.unzipGraphic(pix, attachment)
	default:
		gather(pix, readStill(attachment, size).Pix, 4)
	}
	return pix
}

func readStill(file []byte, size image.Point) *image.RGBA {
	config, err := jpeg.DecodeConfig(bytes.NewReader(file)) // Decode would allocate whatever the file claims
	require(err == nil && image.Pt(config.Width, config.Height) == size, "a JPEG has the wrong size")
	decoded, err := jpeg.Decode(bytes.NewReader(file))
	require(err == nil, "a JPEG cannot be read")
	img := image.NewRGBA(image.Rectangle{Max: size})
	draw.Draw(img, img.Rect, decoded, image.Point{}, draw.Src)
	return img
}
