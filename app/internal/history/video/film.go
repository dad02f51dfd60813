package video

import (
	"context"
	"image"
	"image/draw"
	"time"

	"golang.org/x/image/font"
	"golang.org/x/image/font/inconsolata"
	"golang.org/x/image/math/fixed"

	"github.com/screenrelay/screenrelay/app/internal/history/montage"
	"github.com/screenrelay/screenrelay/app/internal/history/playback"
	"github.com/screenrelay/screenrelay/internal/scale"
	"github.com/screenrelay/screenrelay/rfb"
)

const clockFormat = "2006-01-02 15:04:05 MST"

// cards stand in for what was not recorded.
var cards = map[playback.Absence]string{
	playback.Gap:      "Not recorded",
	playback.Takeover: "Not recorded: a person had control",
	playback.Stale:    "Not recorded: the screen did not answer",
}

// A film turns shots into frames of one size at a steady rate.
type film struct {
	encoder   encoder
	fps       int
	captionAt func(time.Time) string
	frames    int64

	picture *image.RGBA
	absent  playback.Absence
	caption string
	frame   *image.RGBA
	redraw  bool
}

func newFilm(encoder encoder, size image.Point, fps int) *film {
	return &film{
		encoder: encoder, fps: fps, captionAt: func(time.Time) string { return "" },
		picture: new(image.RGBA), frame: image.NewRGBA(image.Rectangle{Max: size}),
	}
}

func (f *film) show(ctx context.Context, shot montage.Shot) error {
	caption := f.captionAt(shot.At)
	f.redraw = f.redraw || caption != f.caption || shot.Absent != f.absent || !shot.Changed.Empty()
	if f.caption, f.absent = caption, shot.Absent; shot.Picture != nil {
		f.update(shot.Picture, shot.Changed)
	}
	for ; f.duration() < shot.Start+shot.Length && ctx.Err() == nil; f.frames++ {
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

func (f *film) close() (time.Duration, error) { return f.duration(), f.encoder.close() }

func (f *film) duration() time.Duration {
	return time.Duration(f.frames) * time.Second / time.Duration(f.fps)
}

func (f *film) update(p *rfb.Picture, changed image.Rectangle) {
	if f.picture.Rect != p.Bounds() {
		f.picture = p.Image()
		return
	}
	for y := changed.Min.Y; y < changed.Max.Y; y++ {
		out := f.picture.Pix[f.picture.PixOffset(changed.Min.X, y):]
		for x, v := range p.Pix[y*p.Size.X:][changed.Min.X:changed.Max.X] {
			*(*[4]byte)(out[4*x:]) = [4]byte{byte(v >> 16), byte(v >> 8), byte(v), 0xFF}
		}
	}
}

// draw shrinks a picture that has outgrown the frame, and centres one that is smaller.
func (f *film) draw() {
	room := f.frame.Rect.Size()
	switch size := f.picture.Rect.Size(); {
	case f.absent != "":
		card := label(cards[f.absent])
		f.centre(card, scale.Fit(card.Rect.Size(), room, 2))
	case size == room:
		copy(f.frame.Pix, f.picture.Pix)
	default:
		f.centre(f.picture, scale.Fit(size, room, 1))
	}
	if f.caption != "" {
		caption := label(f.caption)
		draw.Draw(f.frame, caption.Rect.Add(image.Pt(0, room.Y-caption.Rect.Dy())), caption, image.Point{}, draw.Src)
	}
}

// centre fills the frame with an image at a size, on black.
func (f *film) centre(img *image.RGBA, size image.Point) {
	draw.Draw(f.frame, f.frame.Rect, image.Black, image.Point{}, draw.Src)
	draw.Draw(f.frame, image.Rectangle{Max: size}.Add(f.frame.Rect.Size().Sub(size).Div(2)), scale.To(img, size), image.Point{}, draw.Src)
}

// label is a line of text, white on black.
func label(text string) *image.RGBA {
	const margin, height = 6, 22
	pen := font.Drawer{Src: image.White, Face: inconsolata.Bold8x16, Dot: fixed.P(margin, height-margin)}
	img := image.NewRGBA(image.Rect(0, 0, pen.MeasureString(text).Ceil()+2*margin, height))
	draw.Draw(img, img.Rect, image.Black, image.Point{}, draw.Src)
	pen.Dst = img
	pen.DrawString(text)
	return img
}
