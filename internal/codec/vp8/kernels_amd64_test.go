package vp8

import (
	"bytes"
	"image"
	"math/rand/v2"
	"testing"
)

func TestAssemblyEqualsPortable(t *testing.T) {
	if !useAVX2 {
		t.Skip("this processor has no AVX2, so the other tests cover the only path that it takes")
	}
	defer func() { useAVX2 = true }()
	rng := rand.New(rand.NewPCG(3, 3))
	for range 8 {
		size := image.Pt(1+rng.IntN(64), 1+rng.IntN(48))
		fast, portable := NewEncoder(size), NewEncoder(size)
		for i, take := range randomFilm(rng, size, 16) {
			useAVX2 = true
			frame := fast.Encode(take.pix, take.bytes, take.key)
			useAVX2 = false
			if !bytes.Equal(frame, portable.Encode(take.pix, take.bytes, take.key)) || !bytes.Equal(fast.coder.last.pix, portable.coder.last.pix) {
				t.Fatalf("%v: frame %d differs", size, i)
			}
		}
	}
}
