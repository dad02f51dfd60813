package lossless

import (
	"math/rand/v2"
	"reflect"
	"testing"
)

func TestAssemblyEqualsPortable(t *testing.T) {
	if !useAVX2 {
		t.Skip("this processor has no AVX2, so the other tests cover the only path that it takes")
	}
	defer func() { useAVX2 = true }()
	rng := rand.New(rand.NewPCG(11, 12))
	for range 600 {
		p := randomPicture(rng)
		useAVX2 = true
		fast := p.encode()
		useAVX2 = false
		if !reflect.DeepEqual(fast, p.encode()) {
			t.Fatalf("%dx%d with %d colours: the pieces differ", p.w, p.h, len(fast.Palette))
		}
	}
}
