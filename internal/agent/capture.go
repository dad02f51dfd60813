// Package agent is the bot's eyes and hands: captures and actions, behind a screen's fence.
package agent

import (
	"context"
	"fmt"
	"image"
	"math"

	"github.com/screenrelay/screenrelay/internal/screens"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/rfb"
)

// maxZoom is as far as a region is enlarged. More would cost a model tokens and show it nothing new.
const maxZoom = 4

// Box is the size that pictures must fit in. A side of 0 sets no bound.
type Box struct {
	Width  int `json:"width,omitempty"`
	Height int `json:"height,omitempty"`
}

// Picture is a capture.
type Picture struct {
	ID     string `json:"capture"` // for asking what has changed since
	PNG    []byte `json:"png"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
}

// Capture shows the bot its screen, or the region of it given in the screen's pixels, and returns the lease's epoch.
func Capture(ctx context.Context, screen *screens.Screen, named *uint64, box Box, region []float64) (picture *Picture, epoch uint64, err error) {
	err = screen.BotCall(ctx, named, func(ctx context.Context, now uint64) error {
		epoch = now
		if err := box.Check(); err != nil {
			return err
		}
		picture, err = capture(ctx, screen, box, func(size image.Point) (image.Rectangle, error) {
			return space{size, size}.region(region)
		})
		return err
	})
	if err != nil {
		return nil, 0, err
	}
	screen.BotCaptured(epoch)
	return picture, epoch, nil
}

// capture asks part which region to show of a screen of that size. An empty one means the whole.
func capture(ctx context.Context, screen *screens.Screen, box Box, part func(size image.Point) (image.Rectangle, error)) (*Picture, error) {
	pixels, id, err := screen.Analytics().Capture(ctx)
	if err != nil {
		return nil, err
	}
	region, err := part(pixels.Rect.Size())
	if err != nil {
		return nil, err
	}
	size := box.Fit(pixels.Rect.Size())
	if !region.Empty() {
		pixels, size = pixels.SubImage(region).(*image.RGBA), box.fit(region.Size(), maxZoom)
	}
	return &Picture{ID: id, PNG: encodePNG(resize(pixels, size)), Width: size.X, Height: size.Y}, nil
}

// Check returns an error if a side is out of range.
func (b Box) Check() error {
	if min(b.Width, b.Height) < 0 || max(b.Width, b.Height) > rfb.MaxScreenSide {
		return badInput("width and height must be 0 to %d", rfb.MaxScreenSide)
	}
	return nil
}

// Fit returns the size of a whole capture of a screen, which is never enlarged.
func (b Box) Fit(screen image.Point) image.Point { return b.fit(screen, 1) }

// fit scales size to the box, in proportion and by no more than most.
func (b Box) fit(size image.Point, most float64) image.Point {
	if b == (Box{}) {
		return size
	}
	scale := min(most, rfb.MaxScreenSide/float64(max(size.X, size.Y)))
	if b.Width > 0 {
		scale = min(scale, float64(b.Width)/float64(size.X))
	}
	if b.Height > 0 {
		scale = min(scale, float64(b.Height)/float64(size.Y))
	}
	scaled := func(side int) int { return max(1, int(math.Round(float64(side)*scale))) }
	return image.Pt(scaled(size.X), scaled(size.Y))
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

func badInput(format string, args ...any) error {
	return fmt.Errorf("%w: %s", relay.ErrBadInput, fmt.Sprintf(format, args...))
}
