package vp8

import (
	"image"
	"math/rand/v2"
	"testing"
)

var smallFilm = image.Pt(160, 96)

func TestNoFrameIsFarOverItsTarget(t *testing.T) {
	e := NewEncoder(smallFilm)
	for i, take := range randomFilm(rand.New(rand.NewPCG(2, 2)), smallFilm, 60) {
		if got := len(e.Encode(take.pix, take.bytes, take.key)); 2*got > 5*take.bytes {
			t.Errorf("frame %d has %d bytes for a target of %d", i, got, take.bytes)
		}
	}
}

func TestTheSmallestTargetHoldsForNoise(t *testing.T) {
	size := image.Pt(960, 540)
	e := NewEncoder(size)
	for time := range 2 {
		if got := len(e.Encode(scene(noise).at(size, time), 500, false)); got > 1250 {
			t.Errorf("frame %d has %d bytes", time, got)
		}
	}
}

func TestFramesMeetTheTargetOnAverage(t *testing.T) {
	const frames = 40
	e, time := NewEncoder(smallFilm), 0
	for _, target := range []int{400, 120, 700} {
		sum := 0
		for range frames {
			sum += len(e.Encode(camera(2.3, 1.4, 0.004).at(smallFilm, 200+time), target, false))
			time++
		}
		if mean := sum / frames; abs(mean-target) > target/10 {
			t.Errorf("frames have %d bytes on average for a target of %d", mean, target)
		}
	}
}

func TestAnUnchangedPictureComesToRest(t *testing.T) {
	for _, c := range []struct {
		size           image.Point
		scene          scene
		target, frames int
	}{
		{image.Pt(480, 272), photo, 2000, 64},
		{image.Pt(96, 64), camera(0, 0, 7), 80, 200}, // one finer step for all of it would take many frames' bytes
	} {
		e, pix := NewEncoder(c.size), c.scene.at(c.size, 1)
		for i := range c.frames {
			if got := len(e.Encode(pix, c.target, false)); i >= c.frames-8 && got > 60 {
				t.Errorf("%v: frame %d has %d bytes", c.size, i, got)
			}
		}
		if got := lumaPSNR(e.coder.last.visible(c.size), pix); got < 45 || got > 47.5 {
			t.Errorf("%v rests at %.1f dB, want about 46", c.size, got)
		}
	}
}

func TestAPanCostsLittle(t *testing.T) {
	size := image.Pt(480, 272)
	for _, pixels := range []float64{3, 30, 70} {
		e, pan := NewEncoder(size), camera(pixels, -pixels/3, 0)
		key := len(e.Encode(pan.at(size, 0), 8000, false))
		if _, got := e.coder.encode(pan.at(size, 1), e.coder.step, false, key); got > key/2 {
			t.Errorf("a pan by %v pixels takes %d bytes after a key frame of %d", pixels, got, key)
		}
	}
}
