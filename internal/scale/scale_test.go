package scale

import (
	"image"
	"image/color"
	"image/draw"
	"testing"

	"pgregory.net/rapid"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func anySize(t *rapid.T, label string) image.Point {
	return image.Pt(rapid.IntRange(1, 70).Draw(t, label+" width"), rapid.IntRange(1, 70).Draw(t, label+" height"))
}

func TestResizeKeepsFlatColours(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		colour := color.RGBA{rapid.Byte().Draw(t, "r"), rapid.Byte().Draw(t, "g"), rapid.Byte().Draw(t, "b"), 0xFF}
		flat := func(size image.Point) *image.RGBA {
			picture := image.NewRGBA(image.Rectangle{Max: size})
			draw.Draw(picture, picture.Rect, image.NewUniform(colour), image.Point{}, draw.Src)
			return picture
		}
		to := anySize(t, "to")
		rig.Check(t, rig.Compare(flat(to), To(flat(anySize(t, "from")), to)))
	})
}

func TestShrinkingSkipsNoThinLine(t *testing.T) {
	for x := range 40 {
		line := image.NewRGBA(image.Rect(0, 0, 40, 1))
		line.SetRGBA(x, 0, color.RGBA{G: 240})
		if got := To(line, image.Pt(10, 1)).RGBAAt(x/4, 0); got != (color.RGBA{G: 60}) {
			t.Errorf("a line at %d became %v", x, got)
		}
	}
}
