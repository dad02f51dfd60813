package lossless

import (
	"bytes"
	"compress/zlib"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
)

// inflate undoes Deflate with the standard library, and checks that the stream ends as viewers expect.
func inflate(t *testing.T, data []byte, size int) []byte {
	t.Helper()
	if size < minDeflated {
		return data
	}
	if !bytes.HasSuffix(data, []byte{0, 0, 0xff, 0xff}) {
		t.Fatal("the stream does not end in a sync flush")
	}
	z, err := zlib.NewReader(io.MultiReader(bytes.NewReader(data), bytes.NewReader([]byte{3, 0})))
	if err != nil {
		t.Fatal(err)
	}
	plain, err := io.ReadAll(z)
	if err != io.ErrUnexpectedEOF || len(plain) != size { //nolint:errorlint // only the checksum may be missing
		t.Fatalf("inflated %d of %d bytes: %v", len(plain), size, err)
	}
	return plain
}

func decode(t *testing.T, p Piece, w, h int) []uint32 {
	t.Helper()
	pix := make([]uint32, w*h)
	switch len(p.Palette) {
	case 0:
		for i, rgb := range slices.Collect(slices.Chunk(inflate(t, p.Data, 3*w*h), 3)) {
			pix[i] = uint32(rgb[0])<<16 | uint32(rgb[1])<<8 | uint32(rgb[2])
		}
	case 1:
		return slices.Repeat(p.Palette, w*h)
	case 2:
		row := (w + 7) / 8
		plain := inflate(t, p.Data, row*h)
		for i := range pix {
			pix[i] = p.Palette[plain[i/w*row+i%w/8]>>(7-i%w%8)&1]
		}
	default:
		for i, index := range inflate(t, p.Data, w*h) {
			pix[i] = p.Palette[index]
		}
	}
	return pix
}

func checkRoundTrip(t *testing.T, pix []uint32, stride, w, h int) Piece {
	t.Helper()
	piece := Encode(pix, stride, w, h)
	got := decode(t, piece, w, h)
	for y := range h {
		if !slices.Equal(got[y*w:][:w], pix[y*stride:][:w]) {
			t.Fatalf("%dx%d with %d colours: row %d differs", w, h, len(piece.Palette), y)
		}
	}
	return piece
}

// scribble makes pixels with the repeats that screens have: runs, copies of the row above and of earlier stretches.
func scribble(rng *rand.Rand, n, stride, colours int) []uint32 {
	palette := make([]uint32, colours)
	for i := range palette {
		palette[i] = rng.Uint32() >> 8 * uint32(min(i, 1)) // black is always there
	}
	longest, repeats := 1<<rng.IntN(11), rng.IntN(5)
	var pix []uint32
	for len(pix) < n {
		pix = append(pix, palette[rng.IntN(colours)])
		back := []int{1, stride, 1 + rng.IntN(len(pix))}[rng.IntN(3)]
		if back <= len(pix) && rng.IntN(4) < repeats {
			for range rng.IntN(longest) {
				pix = append(pix, pix[len(pix)-back])
			}
		}
	}
	return pix[:n:n]
}

func TestRandomPiecesDecodeExactly(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		w, h := 1+rng.IntN(1<<rng.IntN(11)), 1+rng.IntN(1<<rng.IntN(8))
		stride := w + rng.IntN(2)*rng.IntN(40)
		colours := []int{1, 2, 3, 16, 255, 256, 257, 5000}[rng.IntN(8)]
		checkRoundTrip(t, scribble(rng, (h-1)*stride+w, stride, colours), stride, w, h)
	}
}
