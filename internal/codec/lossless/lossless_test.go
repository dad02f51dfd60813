package lossless

import (
	"bytes"
	"compress/zlib"
	"io"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync"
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

func (p picture) encode() Piece { return Encode(p.pix, p.stride, p.w, p.h) }

func checkRoundTrip(t *testing.T, p picture) Piece {
	t.Helper()
	piece := p.encode()
	got := decode(t, piece, p.w, p.h)
	for y := range p.h {
		if !slices.Equal(got[y*p.w:][:p.w], p.row(y)) {
			t.Fatalf("%dx%d with %d colours: row %d differs", p.w, p.h, len(piece.Palette), y)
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

func randomPicture(rng *rand.Rand) picture {
	w, h := 1+rng.IntN(1<<rng.IntN(11)), 1+rng.IntN(1<<rng.IntN(8))
	stride := w + rng.IntN(2)*rng.IntN(40)
	colours := []int{1, 2, 3, 16, 255, 256, 257, 5000}[rng.IntN(8)]
	return picture{scribble(rng, (h-1)*stride+w, stride, colours), stride, w, h}
}

func TestRandomPiecesDecodeExactly(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		checkRoundTrip(t, randomPicture(rng))
	}
}

// These pass deflate's window with a row, and the matcher's 16-bit positions with a piece.
func TestLargePiecesDecodeExactly(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for _, w := range []int{512, maxDistance / 3, maxDistance/3 + 1, maxDistance, maxDistance + 1} {
		for _, colours := range []int{2, 40, 5000} {
			h := 140_000 / w
			checkRoundTrip(t, picture{scribble(rng, w*h, w, colours), w, w, h})
		}
	}
}

func TestPaletteHoldsUpTo256Colours(t *testing.T) {
	for colours, want := range map[int]int{1: 1, 2: 2, 3: 3, 256: 256, 257: 0} {
		pix := make([]uint32, 100*100)
		for i := range pix {
			pix[i] = uint32(i%colours) * 0xfe01
		}
		if got := len(checkRoundTrip(t, picture{pix, 100, 100, 100}).Palette); got != want {
			t.Errorf("%d colours gave a palette of %d, want %d", colours, got, want)
		}
	}
}

func TestDeflate(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for n := range 600 {
		plain := make([]byte, n)
		for i, v := range scribble(rng, n, 16, 1+rng.IntN(300)) {
			plain[i] = byte(v)
		}
		if got := inflate(t, Deflate(plain), n); !bytes.Equal(got, plain) {
			t.Fatalf("%x came back as %x", plain, got)
		}
	}
}

func TestSmallerThanThePlainEncoder(t *testing.T) {
	rng, plain := rand.New(rand.NewPCG(7, 8)), newPlainEncoder()
	var ours, theirs int
	for range 200 {
		p := randomPicture(rng)
		ours, theirs = ours+p.encode().size(), theirs+plain.encode(p).size()
	}
	if ours >= theirs {
		t.Errorf("took %d bytes, against %d", ours, theirs)
	}
}

func TestPiecesShareNothingWithPooledScratch(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 10))
	pictures, pieces := make([]picture, 200), make([]Piece, 200)
	var encoding sync.WaitGroup
	for i := range pictures {
		pictures[i] = randomPicture(rng)
		encoding.Go(func() { pieces[i] = pictures[i].encode() })
	}
	encoding.Wait()
	for i, p := range pictures {
		if !reflect.DeepEqual(pieces[i], new(encoder).encode(p)) {
			t.Fatalf("piece %d differs from what a fresh encoder makes", i)
		}
	}
}
