// Package jpeg encodes a rectangle of pixels as a baseline JFIF file, with libjpeg's quality scale and Huffman tables fitted to
// each picture. Package patch uses it for photos and motion. Each file stands alone, so any viewer can be sent it.
//
// Pixels become coefficients two blocks at a time (transform.go), coefficients become tokens (tokens.go), and once
// all tokens are counted they are coded and written (file.go). Each function named Portable has a twin in assembly
// that gives the same bytes.
package jpeg

import (
	"image"
	"slices"
	"sync"
)

// encoder is the scratch space of one call.
type encoder struct {
	upper, lower planes // 4:4:4 uses only upper
	edge         [8 * pairWidth]uint32
	tokenizer
	scan []byte
}

var encoders = sync.Pool{New: func() any { return new(encoder) }}

// picture is h rows of w pixels that start stride apart.
type picture struct {
	pix          []uint32
	stride, w, h int
}

// Photo is Encode for a whole picture. It subsamples chroma at the qualities at which Xvnc does.
func Photo(pix []uint32, size image.Point, quality int) []byte {
	return Encode(pix, size.X, size.X, size.Y, quality, quality < 79)
}

// Encode encodes h rows of w pixels (0x00RRGGBB) that start stride apart in pix; both sides are from 1 to 65,535.
// Quality is clamped to 1..100. Chroma is 4:2:0 if subsample is set, else 4:4:4. It is safe for concurrent use.
func Encode(pix []uint32, stride, w, h, quality int, subsample bool) []byte {
	e := encoders.Get().(*encoder)
	e.reset()
	p, q := picture{pix, stride, w, h}, quantisersFor(quality)
	if subsample {
		e.tokenize420(p, q)
	} else {
		e.tokenize444(p, q)
	}
	file := e.file(w, h, q, subsample)
	encoders.Put(e)
	return file
}

func (e *encoder) tokenize444(p picture, q *quantisers) {
	for y := 0; y < p.h; y += 8 {
		e.tokens = slices.Grow(e.tokens, 3*(p.w/8+1)*maxBlockTokens)
		for x := 0; x < p.w; x += pairWidth {
			e.load(&e.upper, p, x, y)
			transform(&e.upper[luma], &q.luma)
			transform(&e.upper[blue], &q.chroma)
			transform(&e.upper[red], &q.chroma)
			for side := 0; side < 2 && x+8*side < p.w; side++ {
				addBlock(&e.tokenizer, &e.upper[luma], side, luma)
				addBlock(&e.tokenizer, &e.upper[blue], side, blue)
				addBlock(&e.tokenizer, &e.upper[red], side, red)
			}
		}
	}
}

func (e *encoder) tokenize420(p picture, q *quantisers) {
	for y := 0; y < p.h; y += 16 {
		e.tokens = slices.Grow(e.tokens, 6*(p.w/16+1)*maxBlockTokens)
		for x := 0; x < p.w; x += pairWidth {
			e.load(&e.upper, p, x, y)
			e.load(&e.lower, p, x, y+8)
			chroma := &e.upper[blue]
			halveChroma(&e.upper, &e.lower)
			transform(&e.upper[luma], &q.luma)
			transform(&e.lower[luma], &q.luma)
			transform(chroma, &q.chroma)
			addBlock(&e.tokenizer, &e.upper[luma], 0, luma)
			addBlock(&e.tokenizer, &e.upper[luma], 1, luma)
			addBlock(&e.tokenizer, &e.lower[luma], 0, luma)
			addBlock(&e.tokenizer, &e.lower[luma], 1, luma)
			addBlock(&e.tokenizer, chroma, 0, blue)
			addBlock(&e.tokenizer, chroma, 1, red)
		}
	}
}

// load converts the 16x8 pixels at x, y. Past the picture's edge, its last column and row repeat.
func (e *encoder) load(dst *planes, p picture, x, y int) {
	if x+pairWidth <= p.w && y+8 <= p.h {
		convert(dst, p.pix[y*p.stride+x:][:7*p.stride+pairWidth], p.stride)
		return
	}
	for i := range 8 {
		row := e.edge[i*pairWidth:][:pairWidth]
		for n := copy(row, p.pix[min(y+i, p.h-1)*p.stride:][x:p.w]); n < pairWidth; n++ {
			row[n] = row[n-1]
		}
	}
	convert(dst, e.edge[:], pairWidth)
}
