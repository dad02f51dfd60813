package video

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/history/montage"
	"github.com/screenrelay/screenrelay/app/internal/history/playback"
)

// MaxPlaying is the longest that a span may take to play, before still parts are skipped.
const MaxPlaying = time.Hour

const spanFPS = 10

// ErrNothing is why a span without a picture gives no video.
var ErrNothing = errors.New("no picture was recorded in that span")

// A Span is a part of a screen's recordings, and how to play it.
type Span struct {
	Screen       string
	Since, Until time.Time
	Speed        float64
	SkipStill    bool
}

// Write makes a WebM file of the span, every frame of which says that it is a replay.
func (s Span) Write(ctx context.Context, library *playback.Library, file io.WriterAt) error {
	size, err := s.firstSize(ctx, library)
	if err != nil {
		return err
	}
	cursor, err := library.Seek(ctx, s.Since)
	if err != nil {
		return err
	}
	defer cursor.Close()
	f := newFilm(newWebM(file, size, spanFPS), size, spanFPS)
	f.captionAt = s.caption
	shots := montage.New(cursor, montage.Options{
		Since: s.Since, Until: s.Until, Speed: s.Speed, Interval: time.Second / spanFPS, SkipStill: s.SkipStill,
	})
	for err == nil {
		err = montage.InTurn(ctx, func() error {
			shot, err := shots.Next(ctx)
			if err != nil {
				return err
			}
			return f.show(ctx, shot)
		})
	}
	if errors.Is(err, io.EOF) {
		_, err = f.close()
	}
	return err
}

func (s Span) caption(at time.Time) string {
	return fmt.Sprintf("Replay %gx  %s  %s", s.Speed, at.Local().Format(clockFormat), s.Screen)
}

// firstSize is that of the span's first picture, which the cards before it need too.
func (s Span) firstSize(ctx context.Context, library *playback.Library) (image.Point, error) {
	cursor, err := library.Seek(ctx, s.Since)
	if err != nil {
		return image.Point{}, err
	}
	defer cursor.Close()
	for cursor.Picture() == nil {
		if next, more := cursor.Peek(); !more || next.At.After(s.Until) {
			return image.Point{}, ErrNothing
		}
		if _, err := cursor.Next(ctx); err != nil {
			return image.Point{}, err
		}
	}
	return cursor.Picture().Size, nil
}
