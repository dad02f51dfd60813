package packed

import (
	"slices"

	"github.com/klauspost/compress/zstd"
)

// A zipper codes pixels that are not text, exactly, with Zstandard. It holds only scratch space.
type zipper struct {
	compressor            *zstd.Encoder
	decompressor          *zstd.Decoder
	plain, photo, graphic []byte
}

func (z *zipper) zip(dst, plain []byte) []byte {
	if z.compressor == nil {
		z.compressor, _ = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithAllLitEntropyCompression(true),
			zstd.WithEncoderCRC(false), zstd.WithWindowSize(1<<18), zstd.WithEncoderConcurrency(1)) // fails only for a wrong option
	}
	return z.compressor.EncodeAll(plain, dst)
}

func (z *zipper) resize(pixels int) { z.plain = slices.Grow(z.plain[:0], 3*pixels)[:3*pixels] }

func (z *zipper) unzip(data []byte, pixels int) {
	if z.resize(pixels); z.decompressor == nil {
		z.decompressor, _ = zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderConcurrency(1))
	}
	plain, err := z.decompressor.DecodeAll(data, z.plain[:0])
	require(err == nil && len(plain) == len(z.plain), "pixels cannot be read")
	z.plain = plain
}

// zipGraphic compresses red, green and blue as they stand, which suits what repeats itself.
func (z *zipper) zipGraphic(pix []uint32) []byte {
	z.resize(len(pix))
	for i, pixel := range pix {
		*(*[3]byte)(z.plain[3*i:]) = [3]byte{byte(pixel >> 16), byte(pixel >> 8), byte(pixel)}
	}
	z.graphic = z.zip(z.graphic[:0], z.plain)
	return z.graphic
}

func (z *zipper) unzipGraphic(pix []uint32, data []byte) {
	z.unzip(data, len(pix))
	gather(pix, z.plain, 3)
}

// gather takes red, green and blue from the start of each step of bytes.
func gather(pix []uint32, from []byte, step int) {
	for i := range pix {
		rgb := from[step*i:][:3]
		pix[i] = uint32(rgb[0])<<16 | uint32(rgb[1])<<8 | uint32(rgb[2])
	}
}

// The three channels of a pixel are added or subtracted at once, each modulo 256.
const topBits = 0x808080

func plus(a, b uint32) uint32  { return (a&^topBits + b&^topBits) ^ (a^b)&topBits }
func minus(a, b uint32) uint32 { return (a | topBits - b&^topBits) ^ (a^^b)&topBits }

func (z *zipper) planes() (green, red, blue []byte) {
	n := len(z.plain) / 3
	return z.plain[:n], z.plain[n : 2*n], z.plain[2*n:]
}

// zipPhoto guesses each pixel to be left + above - corner. What is left over makes three planes, each compressed alone: green,
// red less green, and blue less green.
func (z *zipper) zipPhoto(pix []uint32, width int) []byte {
	z.resize(len(pix))
	green, red, blue := z.planes()
	upper := make([]uint32, width)
	for at := 0; at < len(pix); at += width {
		var last uint32
		for x, pixel := range pix[at:][:width] {
			rise := minus(pixel, upper[x])
			rest := minus(rise, last)
			green[at+x], red[at+x], blue[at+x], last = byte(rest>>8), byte(rest>>16-rest>>8), byte(rest-rest>>8), rise
		}
		upper = pix[at:][:width]
	}
	z.photo = z.photo[:0]
	for _, plane := range [...][]byte{green, red, blue} {
		z.photo = z.zip(z.photo, plane)
	}
	return z.photo
}

func (z *zipper) unzipPhoto(pix []uint32, width int, data []byte) {
	z.unzip(data, len(pix))
	green, red, blue := z.planes()
	upper := make([]uint32, width)
	for at := 0; at < len(pix); at += width {
		var rise uint32
		row := pix[at:][:width]
		for x := range row {
			g := green[at+x]
			rise = plus(rise, uint32(red[at+x]+g)<<16|uint32(g)<<8|uint32(blue[at+x]+g))
			row[x] = plus(upper[x], rise)
		}
		upper = row
	}
}
