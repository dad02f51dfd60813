package reel

import (
	"bytes"
	"image"
	"image/draw"
	"image/jpeg"
	"math"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestAPatchworkIsToldFromACoarseFrame(t *testing.T) {
	photo := rig.Photo(image.Pt(400, 200), 1)
	view := func(from image.Image, x int) *image.RGBA {
		img := image.NewRGBA(image.Rect(0, 0, 250, 200))
		draw.Draw(img, img.Rect, from, image.Pt(x, 0), draw.Src)
		return img
	}
	var r Reel
	all := []int{0, 1, 2, 3, 4}
	for n := range all {
		r.Add(view(photo, 20*n))
	}

	var file bytes.Buffer
	rig.Check(t, jpeg.Encode(&file, view(photo, 40), &jpeg.Options{Quality: 5}))
	coarse, err := jpeg.Decode(&file)
	rig.Check(t, err)
	if m := r.Match(view(coarse, 0), all); m.Frame != 2 || !m.Whole || PSNR(m.Error) > 35 {
		t.Errorf("a coarse frame 2 is %+v", m)
	}
	patchwork := view(photo, 60)
	draw.Draw(patchwork, image.Rect(0, 70, 250, 134), photo, image.Pt(0, 70), draw.Src)
	if m := r.Match(patchwork, all); m.Frame != 3 || m.Whole {
		t.Errorf("frame 3 with a band of frame 0 is %+v", m)
	}
}

func TestErrorIsOfLumaOutsideTheCover(t *testing.T) {
	r := Reel{Covered: image.Rect(0, 0, 10, 20)}
	img := image.NewRGBA(image.Rect(0, 0, 40, 20))
	r.Add(img)
	copy(img.Pix, bytes.Repeat([]byte{0, 17, 0, 255}, 40*20)) // a luma of 10
	if psnr := PSNR(r.Match(img, []int{0}).Error); math.Abs(psnr-28.13) > 0.01 {
		t.Errorf("the PSNR is %.2f dB", psnr)
	}
}
