package lossless

import "encoding/binary"

// picture is h rows of w pixels that start stride apart.
type picture struct {
	pix          []uint32
	stride, w, h int
}

func (p picture) row(y int) []uint32 { return p.pix[y*p.stride:][:p.w] }

// packBits packs rows of w indices, each 0 or 1, into bits. It works in place and reads into the slack.
func packBits(indices []byte, w int) []byte {
	const gather = 0x8040201008040201 // multiplies the low bit of each byte into the top byte, first byte highest
	rowBytes := (w + 7) / 8
	tail := uint64(0x0101010101010101) >> (8 * (8*rowBytes - w))
	n := 0
	for start := 0; start < len(indices); start, n = start+w, n+rowBytes {
		in, out := indices[start:start+8*rowBytes], indices[n:n+rowBytes]
		last := binary.LittleEndian.Uint64(in[len(in)-8:]) & tail
		for x := range out {
			out[x] = byte(binary.LittleEndian.Uint64(in[8*x:8*x+8]) * gather >> 56)
		}
		out[rowBytes-1] = byte(last * gather >> 56)
	}
	return indices[:n]
}

// packRGB writes three bytes for each pixel, and scribbles on the slack.
func packRGB(dst []byte, p picture) {
	for y := range p.h {
		packRow(dst[3*y*p.w:][:3*p.w+slack], p.row(y), p.stride)
	}
}

func packRowPortable(out []byte, row []uint32) {
	for x, colour := range row {
		binary.BigEndian.PutUint32(out[3*x:3*x+4], colour<<8)
	}
}
