// Package jpeg encodes a rectangle of pixels as a baseline JFIF file.
package jpeg

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
)

// Encode encodes h rows of w pixels (0x00RRGGBB) that start stride apart in pix, at a quality from 1 to 100.
func Encode(pix []uint32, stride, w, h, quality int, _ bool) []byte {
	img := image.NewRGBA(image.Rect(0, 0, w, h))
	for y := range h {
		for x, p := range pix[y*stride:][:w] {
			img.SetRGBA(x, y, color.RGBA{byte(p >> 16), byte(p >> 8), byte(p), 255})
		}
	}
	var out bytes.Buffer
	_ = jpeg.Encode(&out, img, &jpeg.Options{Quality: quality}) // fails only past 65,535 pixels a side
	return out.Bytes()
}
