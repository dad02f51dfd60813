package jpeg

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"math"
	"math/rand/v2"
	"testing"
)

// paint makes one of several kinds of picture, from smooth to the harshest that the arithmetic must hold.
func paint(rng *rand.Rand, stride, w, h int) picture {
	p := picture{make([]uint32, (h-1)*stride+w), stride, w, h}
	kind, u, v := rng.IntN(4), float64(rng.IntN(8)), float64(rng.IntN(8))
	ink := [...]uint32{0xffffff, 0x0000ff, 0xff0000, 0x00ff00}[rng.IntN(4)]
	for i := range p.pix {
		x, y := float64(i%stride), float64(i/stride)
		wave := func(period float64) uint32 { return uint32(128 + 127*math.Sin((x+u*y/4)/period+v)) }
		switch kind {
		case 0:
			p.pix[i] = wave(5)<<16 | wave(9)<<8 | wave(14)
		case 1:
			p.pix[i] = rng.Uint32() >> 8
		case 2: // the signs of one basis function drive its coefficient to the limit; alternate blocks are inverted
			p.pix[i] = ink
			if math.Cos((2*x+1)*u*math.Pi/16)*math.Cos((2*y+1)*v*math.Pi/16) > 0 == (i%stride/8%2 == 0) {
				p.pix[i] ^= 0xffffff
			}
		case 3:
			p.pix[i] = ink * uint32(rng.IntN(20)/19)
		}
	}
	return p
}

func randomPicture(rng *rand.Rand) picture {
	w := 1 + rng.IntN(1<<rng.IntN(8))
	return paint(rng, w+rng.IntN(2)*rng.IntN(20), w, 1+rng.IntN(1<<rng.IntN(7)))
}

func (p picture) encode(quality int, subsample bool) []byte {
	return Encode(p.pix, p.stride, p.w, p.h, quality, subsample)
}

func (p picture) rgba() *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, p.w, p.h))
	for y := range p.h {
		for x, c := range p.pix[y*p.stride:][:p.w] {
			img.SetRGBA(x, y, color.RGBA{byte(c >> 16), byte(c >> 8), byte(c), 255})
		}
	}
	return img
}

// distortion decodes file with the standard library and returns its root mean square error against p.
func (p picture) distortion(tb testing.TB, file []byte) float64 {
	tb.Helper()
	img, err := jpeg.Decode(bytes.NewReader(file))
	if err != nil {
		tb.Fatalf("%dx%d: %v", p.w, p.h, err)
	}
	if size := img.Bounds().Size(); size != image.Pt(p.w, p.h) {
		tb.Fatalf("%dx%d decoded as %v", p.w, p.h, size)
	}
	planes, sum := img.(*image.YCbCr), 0
	for y := range p.h {
		for x, want := range p.pix[y*p.stride:][:p.w] {
			c := planes.YCbCrAt(x, y)
			r, g, b := color.YCbCrToRGB(c.Y, c.Cb, c.Cr)
			for i, got := range [3]uint8{b, g, r} {
				miss := int(got) - int(uint8(want>>(8*i)))
				sum += miss * miss
			}
		}
	}
	return math.Sqrt(float64(sum) / float64(3*p.w*p.h))
}

func encodePlain(tb testing.TB, img image.Image, quality int) []byte {
	tb.Helper()
	var file bytes.Buffer
	if err := jpeg.Encode(&file, img, &jpeg.Options{Quality: quality}); err != nil {
		tb.Fatal(err)
	}
	return file.Bytes()
}

func TestBestQualityIsNearlyExact(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 600 {
		p := randomPicture(rng)
		if miss := p.distortion(t, p.encode(100, false)); miss > 1.5 {
			t.Fatalf("%dx%d is off by %.2f levels", p.w, p.h, miss)
		}
	}
}

// The standard library has libjpeg's quality scale and always subsamples.
func TestAsGoodAndSmallerThanTheStandardLibrary(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	var ourTotal, theirTotal float64
	for range 600 {
		p, quality := randomPicture(rng), rng.IntN(104)-2
		ours, theirs := p.encode(quality, true), encodePlain(t, p.rgba(), quality)
		ourMiss, theirMiss := p.distortion(t, ours), p.distortion(t, theirs)
		if ourMiss > 1.2*theirMiss+2 || len(ours) > len(theirs) {
			t.Fatalf("%dx%d at quality %d: off by %.2f in %d bytes, against %.2f in %d",
				p.w, p.h, quality, ourMiss, len(ours), theirMiss, len(theirs))
		}
		if steps := theirs[2 : 2+4+2*65]; !bytes.Contains(ours, steps) {
			t.Fatalf("quality %d has other quantisation tables", quality)
		}
		ourTotal, theirTotal = ourTotal+ourMiss, theirTotal+theirMiss
	}
	if ourTotal > 1.005*theirTotal {
		t.Errorf("off by %.0f in all, against %.0f", ourTotal, theirTotal)
	}
}

func TestHeadersAreSmall(t *testing.T) {
	if n := len(Encode([]uint32{0x336699}, 1, 1, 1, 79, false)); n > 280 {
		t.Errorf("one pixel takes %d bytes", n)
	}
}
