package desktop_test

import (
	"image"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// wantDrawn checks that a capture has more than one colour in an area.
func (u *user) wantDrawn(what string, area image.Rectangle) {
	u.t.Helper()
	picture := rig.DecodePNG(u.t, u.expect(200, "PNG", "agent", "GET default/capture", ""))
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			if picture.RGBAAt(x, y) != picture.RGBAAt(area.Min.X, y) {
				return
			}
		}
	}
	u.t.Errorf("the first capture lacks %s", what)
}
