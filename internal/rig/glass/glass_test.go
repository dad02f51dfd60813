package glass

import (
	"image"
	"image/color"
	"image/draw"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
)

func plain(size image.Point, c color.RGBA) *image.RGBA {
	img := image.NewRGBA(image.Rectangle{Max: size})
	draw.Draw(img, img.Rect, image.NewUniform(c), image.Point{}, draw.Src)
	return img
}

func TestARecordingHoldsOnlyWholeDrawings(t *testing.T) {
	f := StartFramebuffer(t, image.Pt(1000, 1000))
	column := image.Rect(3, 0, 5, 1000)
	recording := f.Record(column)
	for shade := uint32(1); len(recording.Shots()) < 50; shade++ {
		f.display.Fill(f.bounds, shade)
	}
	f.display.Fill(f.bounds, 0xfedcba)
	shots := recording.Stop()
	for _, shot := range shots {
		if !shot.Exact(column, plain(column.Size(), shot.Image(column).RGBAAt(0, 0))) {
			t.Fatal("a shot is torn")
		}
	}
	rig.SamePicture(t, plain(column.Size(), color.RGBA{0xfe, 0xdc, 0xba, 0xff}), shots[len(shots)-1].Image(column))
}

func TestAnElementIsFoundOnTheGlass(t *testing.T) {
	g := Open(t, rig.NewNetwork(t))
	recording := g.Record(image.Rectangle{Max: Size})
	browser.Eval[string](g.Tab, `document.body.innerHTML = '<p style="position: fixed; inset: 21px 13px; margin: 0; width: 90px; height: 50px; background: #123456">'`)
	size := image.Pt(90, 50)
	place := g.Locate("p", size)
	truth, near := plain(size, color.RGBA{0x12, 0x34, 0x56, 0xff}), plain(size, color.RGBA{0x12, 0x44, 0x56, 0xff})
	rig.Eventually(t, "the element to show", func() bool {
		_, ok := Since(recording.Shots(), func(s Shot) bool { return s.Exact(place, truth) })
		return ok
	})
	if shot := g.Look(image.Rectangle{Max: Size}); !shot.Readable(place, near) || shot.Exact(place, near) || shot.Readable(place.Add(image.Pt(0, 1)), truth) {
		t.Error("a slight tint must be readable but not exact, and a wrong row unreadable")
	}
}
