package rig

import (
	"bytes"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"time"
)

// Compare returns nil if the pictures are equal pixel for pixel, and else says where they differ.
//
//go:norace
func Compare(want, got *image.RGBA) error {
	if got == nil {
		return fmt.Errorf("no picture, want one of %v", want.Rect.Size())
	}
	if want.Rect.Size() != got.Rect.Size() {
		return fmt.Errorf("the picture is %v, want %v", got.Rect.Size(), want.Rect.Size())
	}
	var count int
	var area image.Rectangle
	for y := range want.Rect.Dy() {
		a, b := row(want, y), row(got, y)
		if bytes.Equal(a, b) {
			continue
		}
		for x := range want.Rect.Dx() {
			if [3]byte(a[4*x:]) != [3]byte(b[4*x:]) {
				count++
				area = area.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	if count > 0 {
		return fmt.Errorf("%d pixels differ, within %v", count, area)
	}
	return nil
}

func row(img *image.RGBA, y int) []byte { return img.Pix[y*img.Stride:][:4*img.Rect.Dx()] }

// SamePicture fails, and saves both pictures, unless they are equal.
func SamePicture(tb TB, want, got *image.RGBA) {
	tb.Helper()
	if err := Compare(want, got); err != nil {
		failWithPictures(tb, err, want, got)
	}
}

// WaitSamePicture polls until the two sources give equal pictures. Once
// Patience runs out it fails, and saves the last of each.
func WaitSamePicture(tb TB, want, got func() *image.RGBA) {
	tb.Helper()
	var a, b *image.RGBA
	// A look costs tens of milliseconds, and a photo becomes exact only once it has rested.
	err := poll(100*time.Millisecond, 250*time.Millisecond, func() error {
		b, a = got(), want()
		return Compare(a, b)
	})
	if err != nil {
		failWithPictures(tb, err, a, b)
	}
}

func failWithPictures(tb TB, cause error, want, got *image.RGBA) {
	tb.Helper()
	dir, err := os.MkdirTemp("", "pictures")
	Check(tb, err)
	SavePNG(tb, filepath.Join(dir, "want.png"), want)
	if got != nil && !got.Rect.Empty() {
		SavePNG(tb, filepath.Join(dir, "got.png"), got)
	}
	tb.Fatalf("%v; see want.png and got.png in %s", cause, dir)
}

// SavePNG writes img to a file.
func SavePNG(tb TB, path string, img image.Image) {
	tb.Helper()
	var file bytes.Buffer
	Check(tb, (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, img))
	Check(tb, os.WriteFile(path, file.Bytes(), 0o600))
}

// DecodePNG returns the picture in a PNG file's bytes.
func DecodePNG(tb TB, file []byte) *image.RGBA {
	tb.Helper()
	img, err := png.Decode(bytes.NewReader(file))
	Check(tb, err)
	rgba := image.NewRGBA(img.Bounds())
	draw.Draw(rgba, rgba.Rect, img, rgba.Rect.Min, draw.Src)
	return rgba
}
