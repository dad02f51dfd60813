package rfb

import "image"

// A Tight rectangle opens with a control byte. Its low four bits reset the four
// zlib streams, and its high four are one of these.
const (
	tightStreams = 4

	tightHasFilter = 0x40 // on a basic rectangle, whose stream is in bits 4 and 5
	tightFill      = 0x80
	tightJPEG      = 0x90
)

const (
	filterCopy     = 0
	filterPalette  = 1
	filterGradient = 2

	// tightMinCompressed is the size from which data is compressed and has a length.
	tightMinCompressed = 12
)

// AppendTightFill appends a rectangle of one colour. Like every Tight
// rectangle, it must be at most 2048 pixels wide.
func AppendTightFill(dst []byte, r image.Rectangle, f PixelFormat, colour uint32) []byte {
	dst = append(appendRectHeader(dst, r, EncodingTight), tightFill)
	return f.AppendTightPixels(dst, []uint32{colour})
}

// AppendTightJPEG appends a rectangle that is a JFIF file of under 4 MiB. The
// viewer must have listed a quality level and use 16 or 32 bits per pixel.
func AppendTightJPEG(dst []byte, r image.Rectangle, jpeg []byte) []byte {
	dst = append(appendRectHeader(dst, r, EncodingTight), tightJPEG)
	return append(appendCompactLength(dst, len(jpeg)), jpeg...)
}

// AppendTightPalette appends a rectangle of 2 to 256 colours. The plain form of
// data is a byte for each pixel, or with two colours a bit, leftmost highest,
// in rows padded to bytes. For stream and data see [AppendTightPixels].
func AppendTightPalette(dst []byte, r image.Rectangle, f PixelFormat, stream int, palette []uint32, data []byte) []byte {
	dst = appendRectHeader(dst, r, EncodingTight)
	dst = append(dst, tightHasFilter|freshStream(stream), filterPalette, byte(len(palette)-1))
	dst = f.AppendTightPixels(dst, palette)
	return appendTightData(dst, r.Dy()*tightIndexStride(r.Dx(), len(palette)), data)
}

// AppendTightPixels appends a rectangle whose plain form is a TPIXEL for each
// pixel. If that is under 12 bytes, data is the plain form itself; otherwise it
// is a fresh zlib stream of under 4 MiB, ending in a flush.
//
// The rectangle resets the viewer's zlib stream numbered stream modulo 4, so it
// depends on nothing sent before. Viewers can decode different streams in parallel.
func AppendTightPixels(dst []byte, r image.Rectangle, f PixelFormat, stream int, data []byte) []byte {
	dst = append(appendRectHeader(dst, r, EncodingTight), freshStream(stream))
	return appendTightData(dst, r.Dx()*r.Dy()*f.tightPixelSize(), data)
}

func freshStream(stream int) byte {
	stream &= tightStreams - 1
	return byte(stream<<4 | 1<<stream)
}

// tightIndexStride is the number of bytes in a row of palette indices.
func tightIndexStride(width, colours int) int {
	if colours == 2 {
		return (width + 7) / 8
	}
	return width
}

func appendTightData(dst []byte, plainSize int, data []byte) []byte {
	if plainSize >= tightMinCompressed {
		dst = appendCompactLength(dst, len(data))
	}
	return append(dst, data...)
}

// A compact length is 7, 7 and 8 bits, lowest first. A top bit says that more follow.
func appendCompactLength(dst []byte, n int) []byte {
	for i := 0; i < 2 && n > 0x7F; i++ {
		dst = append(dst, byte(n)|0x80)
		n >>= 7
	}
	return append(dst, byte(n))
}

func (r *reader) compactLength() (n int) {
	for shift := 0; shift < 14; shift += 7 {
		b := int(r.u8())
		if n |= b & 0x7F << shift; b < 0x80 {
			return n
		}
	}
	return n | int(r.u8())<<14
}
