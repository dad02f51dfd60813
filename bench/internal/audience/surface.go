package audience

import (
	"bytes"
	"fmt"
	"image"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/flate"

	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/internal/rig/glyphreader"
	"github.com/screenrelay/screenrelay/rfb"
)

// The operations of a picture, from docs/protocol.md.
const (
	opSize = 1 + iota
	opCopy
	opFill
	opPalette
	opRGB
	opJPEG
	opCursor
	opKeep
	opRecall
	opForget
	opDefine
	opText
	opShelve
	opUnshelve
	opWebP
)

// lossy stands for a photo's lossy pixels, none of which may be left in an exact picture.
const lossy = 0xff00fe

// A surface is a built-in viewer's picture, with its tile cache, its shelves and its glyphs.
type surface struct {
	*rfb.Picture
	slots   [picture.CacheSlots][]uint32
	shelves [picture.Shelves + 1][]uint32
	glyphs  glyphreader.Reader
}

// apply performs one operation.
func (s *surface) apply(in *fields) error {
	switch op := in.number(1); op {
	case opSize:
		s.Resize(in.point())
	case opCopy:
		s.Copy(in.rect(), in.point())
	case opFill:
		s.Fill(in.rect(), uint32(in.number(3)))
	case opPalette:
		return s.palette(in.rect(), in)
	case opRGB:
		r := in.rect()
		plain, err := inflate(in.data(), 3*r.Dx()*r.Dy())
		s.Paint(r, plain.colours(r.Dx()*r.Dy()))
		return err
	case opJPEG, opWebP:
		s.Fill(in.rect(), lossy)
		in.data()
	case opCursor:
		shape := in.rect()
		in.take(4 * shape.Dx() * shape.Dy())
	case opKeep:
		s.eachTile(in, s.keep)
	case opRecall:
		s.eachTile(in, func(tile image.Rectangle, slot int) { s.Paint(tile, s.slots[slot]) })
	case opShelve:
		s.shelves[in.number(1)] = slices.Clone(s.Pix)
	case opUnshelve:
		r, from, shelved := in.rect(), in.point(), s.shelves[in.number(1)]
		for y := range r.Dy() {
			copy(s.Pix[(r.Min.Y+y)*s.Size.X+r.Min.X:][:r.Dx()], shelved[(from.Y+y)*s.Size.X+from.X:])
		}
	case opForget:
		s.glyphs = glyphreader.Reader{}
	case opDefine:
		s.glyphs.Define(uint32(in.number(4)), in.data())
	case opText:
		r := in.rect()
		pix, err := s.glyphs.Pixels(uint32(in.number(4)), in.data(), r.Size())
		s.Paint(r, pix)
		return err
	default:
		return fmt.Errorf("a picture holds the unknown operation %d", op)
	}
	return nil
}

func (s *surface) palette(r image.Rectangle, in *fields) error {
	colours, stride := in.colours(in.number(1)+1), r.Dx()
	if len(colours) == 2 {
		stride = (stride + 7) / 8
	}
	indices, err := inflate(in.data(), stride*r.Dy())
	pix := make([]uint32, 0, r.Dx()*r.Dy())
	for range r.Dy() {
		row := indices.take(stride)
		for x := range r.Dx() {
			if len(colours) == 2 {
				pix = append(pix, colours[row[x/8]>>(7-x%8)&1])
			} else {
				pix = append(pix, colours[row[x]])
			}
		}
	}
	s.Paint(r, pix)
	return err
}

func (s *surface) eachTile(in *fields, visit func(tile image.Rectangle, slot int)) {
	for range in.number(2) {
		column, row, count, slot := in.number(1), in.number(1), in.number(1), in.number(2)
		for i := range count {
			cell := image.Rectangle{image.Pt(column+i, row).Mul(picture.TileSide), image.Pt(column+i+1, row+1).Mul(picture.TileSide)}
			visit(cell.Intersect(s.Bounds()), slot+i)
		}
	}
}

func (s *surface) keep(tile image.Rectangle, slot int) {
	s.slots[slot] = s.slots[slot][:0]
	for y := tile.Min.Y; y < tile.Max.Y; y++ {
		s.slots[slot] = append(s.slots[slot], s.Pix[y*s.Size.X+tile.Min.X:][:tile.Dx()]...)
	}
}

var inflaters = sync.Pool{New: func() any { return flate.NewReader(nil) }}

func inflate(data []byte, size int) (fields, error) {
	const bareLimit, zlibHeader = 12, 2
	if size < bareLimit {
		return data, nil
	}
	inflater, plain := inflaters.Get().(io.Reader), make([]byte, size)
	defer inflaters.Put(inflater)
	err := inflater.(flate.Resetter).Reset(bytes.NewReader(data[zlibHeader:]), nil)
	if err == nil {
		_, err = io.ReadFull(inflater, plain)
	}
	return plain, err
}

// fields is what remains to be read of a message.
type fields []byte

func (f *fields) take(n int) (taken []byte) {
	taken, *f = (*f)[:n], (*f)[n:]
	return taken
}

func (f *fields) number(size int) (n int) {
	for _, b := range f.take(size) {
		n = n<<8 | int(b)
	}
	return n
}

func (f *fields) data() []byte { return f.take(f.number(4)) }

func (f *fields) point() image.Point { return image.Pt(f.number(2), f.number(2)) }

func (f *fields) rect() image.Rectangle {
	corner := f.point()
	return image.Rectangle{corner, corner.Add(f.point())}
}

func (f *fields) colours(n int) []uint32 {
	colours := make([]uint32, n)
	for i := range colours {
		colours[i] = uint32(f.number(3))
	}
	return colours
}
