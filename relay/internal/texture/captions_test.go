package texture

import (
	"image"
	"testing"

	"github.com/screenrelay/screenrelay/relay/internal/frame"
)

func TestASearchGivesUpOnAPictureFullOfFalseCaptions(t *testing.T) {
	screen := frame.NewBuilder(frame.Black(image.Pt(640, 320)))
	for n := range 40 * 40 {
		at := image.Pt(n%40*cell.X, n/40*cell.Y)
		screen.Fill(image.Rectangle{at, at.Add(cell)}, uint32(n+1))
		screen.Fill(image.Rect(7, 0, 8, cell.Y).Add(at), 0xFFFFFF)
	}
	f := screen.Commit()
	captions := Captions{Frame: f, Earlier: f}
	if captions.Search(f.Bounds(), f.Bounds()); len(captions.Found) > 0 || len(captions.rejected) != maxRejected {
		t.Errorf("it found %v, and tried %d more", captions.Found, len(captions.rejected))
	}
}
