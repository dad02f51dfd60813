package agent

import (
	"cmp"
	"image"
	"math"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/scale"
	"github.com/screenrelay/screenrelay/rfb"
)

// Box is the size that pictures must fit in.
type Box client.Box

// Check returns an error if a side is out of range.
func (b Box) Check() error {
	if min(b.Width, b.Height) < 0 || max(b.Width, b.Height) > rfb.MaxScreenSide {
		return badInput("width and height must be 0 to %d", rfb.MaxScreenSide)
	}
	return nil
}

// Fit returns the size of a whole capture of a screen, which is never enlarged.
func (b Box) Fit(screen image.Point) image.Point { return b.fit(screen, 1) }

// sizeOf returns the size of a capture of a region of a screen. An empty region means the whole.
func (b Box) sizeOf(region image.Rectangle, screen image.Point) image.Point {
	if region.Empty() {
		return b.Fit(screen)
	}
	return b.fit(region.Size(), maxZoom)
}

// fit scales size to the box, in proportion and by no more than most.
func (b Box) fit(size image.Point, most float64) image.Point {
	if b == (Box{}) {
		return size
	}
	return scale.Fit(size, image.Pt(cmp.Or(b.Width, rfb.MaxScreenSide), cmp.Or(b.Height, rfb.MaxScreenSide)), most)
}

// space relates the coordinates of the picture that the bot is shown to the screen's.
type space struct{ picture, screen image.Point }

// point finds the screen's pixel under the middle of the picture's.
func (s space) point(field string, xy []float64) (image.Point, error) {
	if len(xy) != 2 {
		return image.Point{}, badInput("%s must be [x, y]", field)
	}
	if min(xy[0], xy[1]) < 0 || xy[0] >= float64(s.picture.X) || xy[1] >= float64(s.picture.Y) {
		return image.Point{}, badInput("%s [%g, %g] is outside the picture of %dx%d", field, xy[0], xy[1], s.picture.X, s.picture.Y)
	}
	return convert(image.Pt(int(xy[0]), int(xy[1])), s.picture, s.screen), nil
}

func convert(p, from, to image.Point) image.Point {
	return image.Pt((2*p.X+1)*to.X/(2*from.X), (2*p.Y+1)*to.Y/(2*from.Y))
}

// region finds the screen's pixels that the picture's cover. It is empty if corners is nil.
func (s space) region(corners []float64) (image.Rectangle, error) {
	if corners == nil {
		return image.Rectangle{}, nil
	}
	w, h := float64(s.picture.X), float64(s.picture.Y)
	if c := corners; len(c) != 4 || !(0 <= c[0] && c[0] < c[2] && c[2] <= w && 0 <= c[1] && c[1] < c[3] && c[3] <= h) {
		return image.Rectangle{}, badInput("region must be [left, top, right, bottom], not empty, and within %dx%d", s.picture.X, s.picture.Y)
	}
	x := func(i int) float64 { return corners[i] * float64(s.screen.X) / w }
	y := func(i int) float64 { return corners[i] * float64(s.screen.Y) / h }
	return image.Rect(int(x(0)), int(y(1)), int(math.Ceil(x(2))), int(math.Ceil(y(3)))), nil
}
