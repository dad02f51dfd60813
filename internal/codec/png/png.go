// Package png writes pictures of screens as PNG, quickly.
package png

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"sync"

	"github.com/klauspost/compress/zlib"
)

// Row filters, from section 9.2 of the PNG specification.
const (
	filterNone = 0
	filterSub  = 1
)

var deflaters = sync.Pool{New: func() any {
	w, _ := zlib.NewWriterLevel(nil, 2) // a valid level
	return w
}}

// MaxSize allows for pixels that deflate can only store.
func MaxSize(size image.Point) int { return (1+3*size.X)*size.Y*1001/1000 + 128 }

// Encode writes an opaque picture. It is several times faster than image/png, which tries five filters on each row.
func Encode(picture *image.RGBA) []byte {
	size := picture.Rect.Size()
	data := bytes.NewBuffer(make([]byte, 0, MaxSize(size))) // growing would leave twice that as garbage
	deflater := deflaters.Get().(*zlib.Writer)
	deflater.Reset(data)
	row := make([]byte, 1+3*size.X+1) // pixels are stored four bytes at a time
	for y := range size.Y {
		packRow(row, picture.Pix[y*picture.Stride:][:4*size.X])
		_, _ = deflater.Write(row[:len(row)-1]) // to memory
	}
	_ = deflater.Close()
	deflater.Reset(nil)
	deflaters.Put(deflater)

	const bitDepth, trueColour = 8, 2
	header := binary.BigEndian.AppendUint64(nil, uint64(size.X)<<32|uint64(size.Y))
	file := append(make([]byte, 0, data.Len()+64), "\x89PNG\r\n\x1a\n"...)
	file = appendChunk(file, "IHDR", append(header, bitDepth, trueColour, 0, 0, 0))
	file = appendChunk(file, "IDAT", data.Bytes())
	return appendChunk(file, "IEND", nil)
}

// packRow leaves text and flat colour unfiltered, as deflate then finds whole glyphs again, and filters photographs.
func packRow(row, pix []byte) {
	changes, last := 0, uint32(0)
	for out, in := row[1:], pix; len(in) >= 4 && len(out) >= 4; out, in = out[3:], in[4:] {
		pixel := binary.LittleEndian.Uint32(in)
		binary.LittleEndian.PutUint32(out, pixel)
		if pixel != last {
			changes++
		}
		last = pixel
	}
	if row[0] = filterNone; changes > len(pix)/4*2/3 {
		row[0] = filterSub
		for i := len(row) - 2; i > 3; i-- {
			row[i] -= row[i-3]
		}
	}
}

func appendChunk(file []byte, kind string, data []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(data)))
	start := len(file)
	file = append(append(file, kind...), data...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}
