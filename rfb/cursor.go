package rfb

import (
	"image"
	"image/color"
	"image/draw"
)

// Cursor is the pointer's shape. A nil or empty Image hides it.
type Cursor struct {
	Hotspot image.Point // from the image's top left corner
	Image   *image.NRGBA
}

// The two kinds of VMware cursor.
const (
	vmwareMasks = 0
	vmwareAlpha = 1
)

// maxSentCursorSide is the most that TigerVNC's viewer takes without disconnecting.
const maxSentCursorSide = 256

// AppendCursor appends a rectangle that sets the cursor, cropped to 256x256.
// The encoding is [EncodingVMwareCursor], [EncodingCursorWithAlpha] or
// [EncodingCursor]; only the last, which has no partial transparency, uses f.
func AppendCursor(dst []byte, c Cursor, encoding Encoding, f PixelFormat) []byte {
	c = c.cropped()
	dst = appendRectHeader(dst, c.Image.Rect.Add(c.Hotspot), encoding)
	switch encoding {
	case EncodingVMwareCursor:
		return append(append(dst, vmwareAlpha, 0), c.Image.Pix...)
	case EncodingCursorWithAlpha:
		premultiplied := image.NewRGBA(c.Image.Rect)
		draw.Draw(premultiplied, c.Image.Rect, c.Image, image.Point{}, draw.Src)
		return append(appendU32(dst, uint32(EncodingRaw)), premultiplied.Pix...)
	default:
		return appendMaskedCursor(dst, c.Image, f)
	}
}

// cropped returns c with a compact image at the origin and its hotspot inside that.
func (c Cursor) cropped() Cursor {
	if c.Image == nil || c.Image.Rect.Empty() {
		return Cursor{Image: new(image.NRGBA)}
	}
	from := c.Image.Rect
	w, h := min(from.Dx(), maxSentCursorSide), min(from.Dy(), maxSentCursorSide)
	shape := image.NewNRGBA(image.Rect(0, 0, w, h))
	for y := range h {
		copy(shape.Pix[y*shape.Stride:][:4*w], c.Image.Pix[c.Image.PixOffset(from.Min.X, from.Min.Y+y):])
	}
	return Cursor{Hotspot: image.Pt(min(max(c.Hotspot.X, 0), w-1), min(max(c.Hotspot.Y, 0), h-1)), Image: shape}
}

// appendMaskedCursor encodes §7.8.1: pixels, then a bit for each that is opaque.
func appendMaskedCursor(dst []byte, shape *image.NRGBA, f PixelFormat) []byte {
	w, h := shape.Rect.Dx(), shape.Rect.Dy()
	stride := (w + 7) / 8
	pix, mask := make([]uint32, w*h), make([]byte, stride*h)
	for i := range pix {
		pix[i] = tightPixel(shape.Pix[4*i:])
		if x, y := i%w, i/w; shape.Pix[4*i+3] >= 0x80 {
			mask[y*stride+x/8] |= 0x80 >> (x % 8)
		}
	}
	return append(f.AppendPixels(dst, pix), mask...)
}

// cursor reads a cursor, whose rectangle starts at its hotspot.
func (r *reader) cursor(header image.Rectangle, encoding Encoding) *Cursor {
	if r.fail(checkSides("a cursor", header.Size(), maxCursorSide)); r.err != nil {
		return nil
	}
	shape := image.NewNRGBA(image.Rectangle{Max: header.Size()})
	switch encoding {
	case EncodingVMwareCursor:
		r.vmwareCursor(shape)
	case EncodingCursorWithAlpha:
		r.alphaCursor(shape)
	default:
		r.maskedCursor(shape)
	}
	return &Cursor{Hotspot: header.Min, Image: shape}
}

func (r *reader) maskedCursor(shape *image.NRGBA) {
	w, stride := shape.Rect.Dx(), (shape.Rect.Dx()+7)/8
	bgrx := r.fill(make([]byte, len(shape.Pix)))
	mask := r.fill(make([]byte, stride*shape.Rect.Dy()))
	for i := range len(bgrx) / 4 {
		if x, y := i%w, i/w; mask[y*stride+x/8]&(0x80>>(x%8)) != 0 {
			shape.SetNRGBA(x, y, opaque(bgrx[4*i:]))
		}
	}
}

func (r *reader) alphaCursor(shape *image.NRGBA) {
	if inner := Encoding(r.u32()); inner != EncodingRaw {
		r.fail(unsupported("a cursor in encoding %d", inner))
	}
	for p := r.fill(shape.Pix); len(p) > 0; p = p[4:] {
		if alpha := int(p[3]); alpha > 0 {
			for i, premultiplied := range p[:3] {
				p[i] = byte(min((int(premultiplied)*255+alpha/2)/alpha, 255))
			}
		}
	}
}

func (r *reader) vmwareCursor(shape *image.NRGBA) {
	kind := r.u8()
	r.skip(1)
	switch kind {
	case vmwareAlpha:
		r.fill(shape.Pix)
	case vmwareMasks:
		r.andXorCursor(shape)
	default:
		r.fail(unsupported("VMware cursor type %d", kind))
	}
}

// andXorCursor reads masks to AND and XOR the screen with. An image cannot
// invert what lies under it, so pixels that would are black.
func (r *reader) andXorCursor(shape *image.NRGBA) {
	black := color.NRGBA{A: 0xFF}
	and, xor := r.fill(make([]byte, len(shape.Pix))), r.fill(make([]byte, len(shape.Pix)))
	for i := range len(and) / 4 {
		x, y, colour := i%shape.Rect.Dx(), i/shape.Rect.Dx(), opaque(xor[4*i:])
		if opaque(and[4*i:]) == black {
			shape.SetNRGBA(x, y, colour)
		} else if colour != black {
			shape.SetNRGBA(x, y, black)
		}
	}
}

func opaque(bgrx []byte) color.NRGBA {
	return color.NRGBA{R: bgrx[2], G: bgrx[1], B: bgrx[0], A: 0xFF}
}
