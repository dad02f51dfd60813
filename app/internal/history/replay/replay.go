// Package replay streams recorded pictures to the built-in player, encoded as for a live viewer.
package replay

import (
	"context"
	"errors"
	"image"
	"io"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/history/montage"
	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/internal/wait"
	_ "github.com/screenrelay/screenrelay/relay"      // for picture.NewTranscoder
	_ "github.com/screenrelay/screenrelay/transports" // for picture.NewAppender
)

const (
	// interval gives ten pictures for each second of playing, at any speed.
	interval = 100 * time.Millisecond
	// lead is how far the stream runs ahead of the playing, and so the most work that a pause wastes.
	lead = 4 * time.Second
	// rest is how long a picture must stay for its photos to be worth sharpening.
	rest = 300 * time.Millisecond
	// A change of up to smallChange pixels, such as a spinner's, leaves a picture at rest.
	smallChange = 128 * 128
)

// Options say what a page asks for.
type Options struct {
	At        time.Time // where the source stands
	Hold      bool      // it wants only that picture, and then exactly
	Speed     float64
	SkipStill bool
	Rate      uint64 // of its link, in bytes a second
}

// Stream writes a whole message with each Write, until the recordings end or that fails or ctx ends.
func Stream(ctx context.Context, out io.Writer, source montage.Source, o Options) error {
	s := stream{
		out: out, link: newLink(o.Rate), transcoder: picture.NewTranscoder(picture.BuiltinProfile), appendUpdate: picture.NewAppender(),
		montage: montage.New(source, montage.Options{Since: o.At, Speed: o.Speed, Interval: interval, SkipStill: o.SkipStill}),
	}
	send := s.play
	if o.Hold {
		send = s.hold
	}
	if err := send(ctx); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	_, err := out.Write(theEnd)
	return err
}

type stream struct {
	out          io.Writer
	montage      *montage.Montage
	link         link
	transcoder   picture.Transcoder
	appendUpdate func([]byte, picture.Update) []byte

	shown      montage.Shot    // whose picture the page has once it has applied the operations
	unsent     image.Rectangle // what has changed since that
	operations []byte          // for the next cue
}

func (s *stream) play(ctx context.Context) error {
	for began := time.Now(); ; {
		if err := s.send(ctx, s.cut); err != nil {
			return err
		}
		if err := wait.For(ctx, time.Until(began.Add(s.shown.Start+s.shown.Length-lead))); err != nil {
			return err
		}
	}
}

func (s *stream) hold(ctx context.Context) error {
	err := s.send(ctx, s.cut)
	if err == nil && s.transcoder.Sharpness() != picture.Exact {
		err = wait.For(ctx, rest) // someone who scrubs has gone on by then, and finds the link free
	}
	for err == nil && s.transcoder.Sharpness() != picture.Exact {
		err = s.send(ctx, func(context.Context) error {
			s.add(s.transcoder.Sharpen(s.link.budget()))
			return nil
		})
	}
	return err
}

// send writes the cue that prepare leaves in shown and operations.
func (s *stream) send(ctx context.Context, prepare func(context.Context) error) error {
	s.operations = s.operations[:0]
	if err := montage.InTurn(ctx, func() error { return prepare(ctx) }); err != nil {
		return err
	}
	_, err := s.out.Write(appendCue(nil, s.shown, s.transcoder.Sharpness() == picture.Exact, s.operations))
	return err
}

// cut goes on to the next shot.
func (s *stream) cut(ctx context.Context) error {
	shot, err := s.montage.Next(ctx)
	if err != nil {
		return err
	}
	s.unsent = s.unsent.Union(shot.Changed)
	switch {
	case shot.Picture == nil:
		s.transcoder.Forget()
		s.shown = shot
	case s.mayDrop(shot):
		s.shown.Start, s.shown.Length, s.shown.At = shot.Start, shot.Length, s.shown.Next.Add(-time.Millisecond)
	default:
		s.show(shot)
	}
	return nil
}

// mayDrop reports whether a new picture would arrive after its time, so that the last had better stay. A picture
// is always sent if an absence comes before it, or no other picture after it.
func (s *stream) mayDrop(shot montage.Shot) bool {
	replaces := s.shown.Picture != nil && !s.shown.Next.IsZero() && !s.unsent.Empty()
	return replaces && !shot.Final && s.link.freeAt > shot.Start+shot.Length
}

func (s *stream) show(shot montage.Shot) {
	rests := shot.Length >= rest || s.unsent.Dx()*s.unsent.Dy() <= smallChange
	changed := s.unsent
	s.shown, s.unsent = shot, image.Rectangle{}
	for _, update := range s.transcoder.Show(shot.Picture, changed, s.link.budget()) {
		s.add(update)
	}
	for rests && s.transcoder.Sharpness() == picture.Coarse && s.link.freeAt < shot.Start {
		s.add(s.transcoder.Sharpen(s.link.budget()))
	}
}

func (s *stream) add(update picture.Update) {
	before := len(s.operations)
	s.operations = s.appendUpdate(s.operations, update)
	s.link.carry(len(s.operations)-before, s.shown.Start)
}
