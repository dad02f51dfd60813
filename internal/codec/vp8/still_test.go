package vp8

import (
	"bytes"
	"image"
	"image/color"
	plainjpeg "image/jpeg"
	"math"
	"math/rand/v2"
	"sync"
	"testing"

	"golang.org/x/image/webp"

	"github.com/screenrelay/screenrelay/internal/codec/jpeg"
	"github.com/screenrelay/screenrelay/internal/rig"
)

func decodeStill(t *testing.T, file []byte) *image.YCbCr {
	t.Helper()
	img, err := webp.Decode(bytes.NewReader(file))
	rig.Check(t, err)
	return img.(*image.YCbCr)
}

func packedLuma(img *image.YCbCr) (luma []byte) {
	for y := range img.Rect.Dy() {
		luma = append(luma, img.Y[y*img.YStride:][:img.Rect.Dx()]...)
	}
	return luma
}

func TestStillsOfAnySizeDecode(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	for range 60 {
		size := image.Pt(1+rng.IntN(50), 1+rng.IntN(50))
		pix, quality := randomFilm(rng, size, 1)[0].pix, rng.IntN(140)-20
		img := decodeStill(t, Still(pix, size, quality))
		if img.Rect.Size() != size {
			t.Fatalf("a still of %v decodes to %v", size, img.Rect.Size())
		}
		if got := lumaPSNR(packedLuma(img), pix); quality >= 100 && got < 48 {
			t.Errorf("%v at the best quality has %.1f dB", size, got)
		}
	}
}

func TestColoursAreBT601InLimitedRange(t *testing.T) {
	for rgb, want := range map[uint32]color.YCbCr{
		0x000000: {Y: 16, Cb: 128, Cr: 128}, 0xffffff: {Y: 235, Cb: 128, Cr: 128},
		0xff0000: {Y: 81, Cb: 90, Cr: 240}, 0x00ff00: {Y: 145, Cb: 54, Cr: 34}, 0x0000ff: {Y: 41, Cb: 240, Cr: 110},
	} {
		if got := decodeStill(t, Still([]uint32{rgb}, image.Pt(1, 1), 100)).YCbCrAt(0, 0); got != want {
			t.Errorf("%06x decodes to %v, want %v", rgb, got, want)
		}
	}
}

func TestAStillIsAsTrueAsJPEGAndSmaller(t *testing.T) {
	size := image.Pt(400, 300)
	pix := camera(0, 0, 3).at(size, 1) // zoomed out, for the detail of a real photo
	for _, quality := range []int{10, 25, 50} {
		ours, theirs := Still(pix, size, quality), jpeg.Photo(pix, size, quality)
		img, err := plainjpeg.Decode(bytes.NewReader(theirs))
		rig.Check(t, err)
		limited := packedLuma(img.(*image.YCbCr))
		for i, y := range limited {
			limited[i] = byte(16 + (int(y)*219+127)/255)
		}
		got, want := lumaPSNR(packedLuma(decodeStill(t, ours)), pix), lumaPSNR(limited, pix)
		if math.Abs(got-want) > 1.5 || len(ours) > len(theirs)*9/10 {
			t.Errorf("quality %d: %d bytes at %.1f dB, and JPEG has %d at %.1f", quality, len(ours), got, len(theirs), want)
		}
	}
}

func TestStillsDoNotDependOnEachOther(t *testing.T) {
	var group sync.WaitGroup
	for i := range 4 {
		size := image.Pt(90-20*i, 20+15*i)
		pix := patchwork(24, photo, noise).at(size, i)
		want := Still(pix, size, 30)
		group.Go(func() {
			for range 10 {
				Still(pix, image.Pt(size.Y, size.X), 90)
				if !bytes.Equal(Still(pix, size, 30), want) {
					t.Errorf("a still of %v came out differently", size)
				}
			}
		})
	}
	group.Wait()
}
