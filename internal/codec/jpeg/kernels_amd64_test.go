package jpeg

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestAssemblyEqualsPortable(t *testing.T) {
	if !useAVX2 {
		t.Skip("this processor has no AVX2, so the other tests cover the only path that it takes")
	}
	defer func() { useAVX2 = true }()
	rng := rand.New(rand.NewPCG(3, 3))
	for range 1000 {
		p, quality, subsample := randomPicture(rng), min(1+rng.IntN(120), 100), rng.IntN(2) == 0
		useAVX2 = true
		fast := p.encode(quality, subsample)
		useAVX2 = false
		if !bytes.Equal(fast, p.encode(quality, subsample)) {
			t.Fatalf("%dx%d at quality %d, subsample %t: the files differ", p.w, p.h, quality, subsample)
		}
	}
}
