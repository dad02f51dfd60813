// Package vp8 encodes film as VP8 (RFC 6386) in real time, and a picture as WebP, which is one VP8 key frame.
// Colour is BT.601 in limited range, 4:2:0.
//
// A frame is coded a macroblock of 16x16 pixels at a time (macroblock.go). Each is predicted from the last frame (inter.go)
// or from its neighbours (intra.go), and what the prediction misses is transformed and quantised (residual.go). Every
// choice goes to the lowest score, which adds the error to the price of the bits. The choices are recorded, and are
// written once the odds that suit them are known (header.go). Each function named Portable has a twin in assembly that
// gives the same bytes.
//
// Split vectors, segments and the golden and alternate frames are not used.
package vp8

import (
	"encoding/binary"
	"image"
	"math"
	"sync"
)

// An Encoder turns pictures of one size into a stream, of which the decoder must get every frame.
// It is not safe for concurrent use.
type Encoder struct {
	coder   coder
	rate    rateControl
	started bool
}

// NewEncoder returns an encoder for pictures of the given size, whose sides are from 1 to 16,383.
func NewEncoder(size image.Point) *Encoder {
	e := new(Encoder)
	e.coder.resize(size)
	e.coder.last.resize(e.coder.grid)
	return e
}

// Encode returns the next frame, which the caller owns. pix is size.Y rows of size.X pixels (0x00RRGGBB).
// The first frame is a key frame, and a later one only if key is set.
//
// Frames are of the given number of bytes on average, or fewer where more would not show. None is over 2.5 times that,
// unless the format has no frame so small: a key frame needs half a byte for each 16x16 pixels.
func (e *Encoder) Encode(pix []uint32, bytes int, key bool) []byte {
	c := &e.coder
	key = key || !e.started
	e.started = true
	var frame []byte
	e.rate.fit(max(bytes, 1), key, c.grid.X*c.grid.Y, func(step float64, limit int) outcome {
		frame, bytes = c.encode(pix, step, key, limit)
		return outcome{bytes, c.meanSquaredError()}
	})
	c.advance()
	return frame
}

var stillCoders = sync.Pool{New: func() any { return new(coder) }}

// Still returns a WebP file of size.Y rows of size.X pixels (0x00RRGGBB). Quality is clamped to 1..100, and is about
// as true to a photo as JPEG of the same quality with 4:2:0 chroma. It is safe for concurrent use.
func Still(pix []uint32, size image.Point, quality int) []byte {
	c := stillCoders.Get().(*coder)
	defer stillCoders.Put(c)
	c.resize(size)
	frame, _ := c.encode(pix, stillStep(quality), true, math.MaxInt)
	return webP(frame)
}

// stillStep follows libjpeg's scale for its quantisers, by a curve that was fitted to photos.
func stillStep(quality int) float64 {
	q := float64(min(max(quality, 1), 100))
	scale := 2 - q/50
	if q < 50 {
		scale = 50 / q
	}
	return min(max(42*math.Pow(scale, 0.7), 3), largestStep)
}

func webP(frame []byte) []byte {
	const headers = 20
	file := make([]byte, headers+len(frame)+len(frame)%2)
	copy(file, "RIFF....WEBPVP8 ")
	binary.LittleEndian.PutUint32(file[4:], uint32(len(file)-8))
	binary.LittleEndian.PutUint32(file[16:], uint32(len(frame)))
	copy(file[headers:], frame)
	return file
}
