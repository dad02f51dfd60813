package video

import (
	"context"
	"image"
	"time"

	"image/draw"

	"golang.org/x/image/font"
	"golang.org/x/image/font/inconsolata"
	"golang.org/x/image/math/fixed"

	"github.com/screenrelay/screenrelay/internal/codec/fbs"
	"github.com/screenrelay/screenrelay/internal/scale"
)

// A film turns a picture that changes at any time into frames of one size at a steady rate.
type film struct {
	fps     int
	open    opener
	path    string
	encoder encoder     // nil until there is a picture
	size    image.Point // that of the first picture
	frames  int64

	picture *image.RGBA // after the last whole update
	caption string
	frame   *image.RGBA
	redraw  bool
}

func (f *film) update(player *fbs.Player, changed image.Rectangle) (err error) {
	if bounds := player.Picture().Bounds(); f.picture == nil || f.picture.Rect != bounds {
		f.picture = image.NewRGBA(bounds)
	}
	player.Show(f.picture, changed)
	if f.redraw = true; f.encoder == nil {
		f.size, f.frame = f.picture.Rect.Size(), image.NewRGBA(f.picture.Rect)
		f.encoder, err = f.open(f.path, f.size, f.fps)
	}
	return err
}

func (f *film) setCaption(text string) {
	f.caption, f.redraw = text, f.redraw || text != f.caption
}

func (f *film) duration() time.Duration {
	return time.Duration(f.frames) * time.Second / time.Duration(f.fps)
}

// show adds frames of the present picture until the film lasts that long.
func (f *film) show(ctx context.Context, until time.Duration) error {
	for ; f.duration() < until && ctx.Err() == nil; f.frames++ {
		if f.redraw {
			f.draw()
		}
		if err := f.encoder.add(f.frame, f.redraw); err != nil {
			return err
		}
		f.redraw = false
	}
	return context.Cause(ctx)
}

// draw shrinks a picture that has outgrown the frame, and centres one that is smaller.
func (f *film) draw() {
	size := f.picture.Rect.Size()
	if size == f.size {
		copy(f.frame.Pix, f.picture.Pix)
	} else {
		size = scale.Fit(size, f.size, 1)
		draw.Draw(f.frame, f.frame.Rect, image.Black, image.Point{}, draw.Src)
		draw.Draw(f.frame, image.Rectangle{Max: size}.Add(f.size.Sub(size).Div(2)), scale.To(f.picture, size), image.Point{}, draw.Src)
	}
	if f.caption != "" {
		const margin, height = 6, 22
		pen := font.Drawer{Dst: f.frame, Src: image.White, Face: inconsolata.Bold8x16, Dot: fixed.P(margin, f.size.Y-margin)}
		label := image.Rect(0, f.size.Y-height, pen.MeasureString(f.caption).Ceil()+2*margin, f.size.Y)
		draw.Draw(f.frame, label, image.Black, image.Point{}, draw.Src)
		pen.DrawString(f.caption)
	}
}
