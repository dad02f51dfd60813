package video

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/history/playback"
	"github.com/screenrelay/screenrelay/app/internal/history/recording"
	"github.com/screenrelay/screenrelay/internal/codec/fbs"
	"github.com/screenrelay/screenrelay/rfb"
)

// origin is the time at which the first of an export's files begins. Each of the others begins where the one before ends.
var origin = time.Unix(0, 0)

// files is the montage.Source of recordings laid end to end. It has no absences: a notice is shown as it was recorded.
type files struct {
	count  int
	torn   []string
	damage error // that ended it early

	now     place
	picture *rfb.Picture

	// The player has already made the change that comes next.
	paths  []string // the one being played, and those after it
	file   *os.File
	player *fbs.Player // nil between files
	fresh  bool        // it has painted nothing
	next   place
	more   bool
}

// A place is a moment in one of the files.
type place struct {
	playback.Moment
	title string
	start time.Time // of the file
}

// openFiles stands at the first picture.
func openFiles(ctx context.Context, paths []string) (*files, error) {
	f := &files{count: len(paths), paths: paths, picture: new(rfb.Picture)}
	f.next.At, f.now.At = origin, origin
	err := f.readAhead(ctx)
	if err == nil && f.next.Changed.Empty() {
		err = cmp.Or(f.damage, errors.New("the recording holds no whole picture"))
	}
	if err == nil {
		_, err = f.Next(ctx)
	}
	if err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

func (f *files) Now() playback.Moment { return f.now.Moment }

func (f *files) Picture() *rfb.Picture { return f.picture }

func (f *files) Peek() (playback.Moment, bool) { return f.next.Moment, f.more }

func (f *files) Next(ctx context.Context) (playback.Moment, error) {
	if !f.more {
		return f.now.Moment, cmp.Or(f.damage, io.EOF)
	}
	f.now = f.next
	f.adopt(f.now.Changed)
	err := f.readAhead(ctx)
	return f.now.Moment, err
}

// readAhead plays up to the next change. After the last, one moment without a change marks the end.
func (f *files) readAhead(ctx context.Context) error {
	for f.next.Changed = (image.Rectangle{}); f.damage == nil && len(f.paths) > 0; {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		path := f.paths[0]
		switch err := f.step(); {
		case errors.Is(err, fbs.ErrTorn):
			f.torn = append(f.torn, path)
			fallthrough
		case errors.Is(err, io.EOF):
			f.close()
			f.paths = f.paths[1:]
		case err != nil:
			f.damage = fmt.Errorf("%s: %w", path, err)
		case !f.next.Changed.Empty():
			f.more = true
			return nil
		}
	}
	f.more = f.next.At.After(f.now.At)
	return nil
}

func (f *files) step() (err error) {
	if f.player == nil {
		if f.file, err = os.Open(f.paths[0]); err != nil {
			return err
		}
		if f.player, err = fbs.NewPlayer(f.file); err != nil {
			return err
		}
		f.next.title, f.next.start, f.fresh = f.player.Title(), f.next.At, true
	}
	step, err := f.player.Next()
	if err != nil {
		return err
	}
	switch f.next.At = f.next.start.Add(step.At); {
	case step.Changed.Empty():
	case f.fresh:
		f.fresh, f.next.Changed = false, f.player.Picture().Bounds() // nothing of the file before may stay
	case step.Sharpens:
		f.adopt(step.Changed)
		f.now.Changed = f.now.Changed.Union(step.Changed)
	default:
		f.next.Changed = step.Changed
	}
	return nil
}

// adopt takes an area of the player's picture.
func (f *files) adopt(area image.Rectangle) {
	if area.Empty() {
		return
	}
	from := f.player.Picture()
	if f.picture.Size != from.Size {
		f.picture.Resize(from.Size)
	}
	copy(f.picture.Pix[area.Min.Y*from.Size.X:area.Max.Y*from.Size.X], from.Pix[area.Min.Y*from.Size.X:])
}

// clock is the local time of day or, if the recording does not tell it, the time since its start.
func (f *files) clock(at time.Time) string {
	elapsed := at.Sub(f.now.start)
	if began, known := recording.Began(f.now.title); known {
		return began.Add(elapsed).Local().Format(clockFormat)
	}
	return elapsed.Truncate(time.Second).String()
}

func (f *files) close() {
	f.file.Close()
	f.file, f.player = nil, nil
}
