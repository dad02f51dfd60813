package rfb

import (
	"bytes"
	"image"
	"image/draw"
	"image/jpeg"
	"math/bits"
)

func (c *Client) readTight(canvas Canvas, r image.Rectangle, s *scratch) {
	control := c.in.u8()
	for i := range c.tight {
		if control>>i&1 != 0 {
			c.tight[i].reset()
		}
	}
	switch kind := control & 0xF0; {
	case kind < tightFill:
		c.readTightBasic(canvas, r, control, s)
	case kind == tightFill:
		if colour := tightPixel(c.in.field(3)); c.in.err == nil && !r.Empty() {
			canvas.Fill(r, colour)
		}
	case kind == tightJPEG:
		if file := s.read(&c.in, c.in.compactLength()); c.in.err == nil {
			c.in.fail(paintJPEG(canvas, r, file, s))
		}
	default:
		c.in.fail(unsupported("Tight control byte %#02x", control))
	}
}

func (c *Client) readTightBasic(canvas Canvas, r image.Rectangle, control byte, s *scratch) {
	stream := &c.tight[control>>4%tightStreams]
	filter := uint8(filterCopy)
	if control&tightHasFilter != 0 {
		filter = c.in.u8()
	}
	switch filter {
	case filterCopy, filterGradient:
		data := c.readTightData(stream, 3*r.Dx()*r.Dy(), s)
		if c.in.err != nil {
			return
		}
		if filter == filterGradient {
			undoGradient(data, 3*r.Dx())
		}
		paintRGB(canvas, r, data, s)
	case filterPalette:
		c.readTightPalette(canvas, r, stream, s)
	default:
		c.in.fail(unsupported("Tight filter %d", filter))
	}
}

func (c *Client) readTightPalette(canvas Canvas, r image.Rectangle, stream *zlibStream, s *scratch) {
	palette := s.palette[:int(c.in.u8())+1]
	for i := range palette {
		palette[i] = tightPixel(c.in.field(3))
	}
	stride, depth := tightIndexStride(r.Dx(), len(palette)), 8
	if len(palette) == 2 {
		depth = 1
	}
	data := c.readTightData(stream, stride*r.Dy(), s)
	for band := range bands(r) {
		if c.in.err != nil {
			return
		}
		pix := s.pixels(band)
		if c.in.fail(lookUp(pix, r.Dx(), data[(band.Min.Y-r.Min.Y)*stride:], depth, palette)); c.in.err == nil {
			canvas.Paint(band, pix)
		}
	}
}

// readTightData returns a basic rectangle's plain form, which is size bytes long.
func (c *Client) readTightData(stream *zlibStream, size int, s *scratch) []byte {
	if size < tightMinCompressed {
		return s.read(&c.in, size)
	}
	data := s.read(&c.in, c.in.compactLength())
	if c.in.err != nil {
		return nil
	}
	plain, err := stream.inflate(data, size, s)
	if c.in.fail(err); len(plain) < size {
		c.in.fail(malformed("Tight data holds %d bytes where its rectangle needs %d", len(plain), size))
	}
	return plain
}

func tightPixel(b []byte) uint32 {
	return uint32(b[2]) | uint32(b[1])<<8 | uint32(b[0])<<16
}

func paintRGB(canvas Canvas, r image.Rectangle, data []byte, s *scratch) {
	for band := range bands(r) {
		pix := s.pixels(band)
		for i := range pix {
			pix[i] = tightPixel(data[3*i : 3*i+3])
		}
		data = data[3*len(pix):]
		canvas.Paint(band, pix)
	}
}

// undoGradient turns differences back into samples, in place. Each sample was
// predicted as left + above - above left, with zeros beyond the rectangle.
func undoGradient(data []byte, stride int) {
	for row := 0; row < len(data); row += stride {
		for i := row; i < row+stride; i++ {
			predicted := 0
			switch hasLeft, hasAbove := i-row >= 3, row > 0; {
			case hasLeft && hasAbove:
				predicted = int(data[i-3]) + int(data[i-stride]) - int(data[i-stride-3])
			case hasLeft:
				predicted = int(data[i-3])
			case hasAbove:
				predicted = int(data[i-stride])
			}
			data[i] += byte(min(max(predicted, 0), 255))
		}
	}
}

func paintJPEG(canvas Canvas, r image.Rectangle, file []byte, s *scratch) error {
	// The decoder allocates whatever size the file claims, so look first.
	config, err := jpeg.DecodeConfig(bytes.NewReader(file))
	if err != nil {
		return malformed("Tight: %v", err)
	}
	if image.Pt(config.Width, config.Height) != r.Size() {
		return malformed("a JPEG of %dx%d in a rectangle of %dx%d", config.Width, config.Height, r.Dx(), r.Dy())
	}
	decoded, err := jpeg.Decode(bytes.NewReader(file))
	if err != nil {
		return malformed("Tight: %v", err)
	}
	for band := range bands(r) {
		pix := s.pixels(band)
		draw.Draw(&image.RGBA{Pix: pixelBytes(pix), Stride: 4 * r.Dx(), Rect: band}, band, decoded, band.Min.Sub(r.Min), draw.Src)
		for i, abgr := range pix {
			pix[i] = bits.ReverseBytes32(abgr) >> 8
		}
		canvas.Paint(band, pix)
	}
	return nil
}
