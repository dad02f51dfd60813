package png_test

import (
	"bytes"
	"image"
	"image/draw"
	standard "image/png"
	"testing"

	"pgregory.net/rapid"

	"github.com/screenrelay/screenrelay/internal/codec/png"
	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestPNGIsExact(t *testing.T) {
	photo := rig.Photo(image.Pt(150, 150), 1)
	draw.Draw(photo, image.Rect(0, 20, 150, 40), image.White, image.Point{}, draw.Src)
	side := rapid.IntRange(1, 70)
	rapid.Check(t, func(t *rapid.T) {
		corner := image.Pt(side.Draw(t, "x"), side.Draw(t, "y"))
		part := photo.SubImage(image.Rectangle{corner, corner.Add(image.Pt(side.Draw(t, "width"), side.Draw(t, "height")))}).(*image.RGBA)
		got, err := standard.Decode(bytes.NewReader(png.Encode(part)))
		rig.Check(t, err)
		want := image.NewRGBA(part.Rect.Sub(corner))
		draw.Draw(want, want.Rect, part, corner, draw.Src)
		rig.Check(t, rig.Compare(want, got.(*image.RGBA)))
	})
}
