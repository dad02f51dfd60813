package playback

import (
	"context"
	"errors"
	"image"
	"io"
	"time"

	"github.com/screenrelay/screenrelay/rfb"
)

// An Absence says why a moment has no picture.
type Absence string

// The absences.
const (
	Gap      Absence = "gap"      // nothing was recorded, or it is lost
	Takeover Absence = "takeover" // a person had control, or the lease was damaged
	Stale    Absence = "stale"    // the screen was not live
)

// A Moment is a picture, or the lack of one, for as long as it lasted.
type Moment struct {
	At      time.Time       // since when
	Absent  Absence         // empty if there is a picture
	Changed image.Rectangle // from the moment before; all of the picture after a seek, an absence or a resize
}

// A Cursor plays a library's recordings. It is for one goroutine.
type Cursor struct {
	walker  walker // at the next moment if ahead, and else at now
	ahead   bool
	now     Moment
	picture rfb.Picture
}

// Seek returns a cursor at any time. For one that has only just passed, it may wait a second for the recorder.
func (l *Library) Seek(ctx context.Context, at time.Time) (*Cursor, error) {
	c := &Cursor{walker: walker{library: l}}
	err := c.walker.visit(ctx, at, func() error { c.arrive(c.walker.since()); return nil })
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Visit is Seek for one picture, which is nil during an absence and valid during use. It counts among the seeks until use returns.
func (l *Library) Visit(ctx context.Context, at time.Time, use func(Moment, *rfb.Picture) error) error {
	w := walker{library: l}
	defer w.close()
	return w.visit(ctx, at, func() error { return use(Moment{At: w.since().time(), Absent: w.absent}, w.picture()) })
}

// Now is the moment at which the cursor stands.
func (c *Cursor) Now() Moment { return c.now }

// Picture is valid until Next, and nil during an absence. It is never a notice, nor part of an update.
func (c *Cursor) Picture() *rfb.Picture {
	if c.now.Absent != "" {
		return nil
	}
	return &c.picture
}

// Next goes to the next change of picture or of absence. At the end of what is recorded so far it returns io.EOF, and may
// be called again. A recording that has stopped ends with a Gap.
func (c *Cursor) Next(ctx context.Context) (Moment, error) {
	if !c.ahead {
		if err := c.walker.step(ctx); err != nil {
			return Moment{}, err
		}
	}
	c.arrive(c.walker.at)
	return c.now, nil
}

// Peek returns the At and Absent of Next's moment. If Next would fail, it returns false, and the present moment
// with the last time at which that is known to hold.
func (c *Cursor) Peek() (_ Moment, more bool) {
	if !c.ahead {
		if err := c.walker.step(context.Background()); errors.Is(err, io.EOF) {
			return Moment{At: c.walker.knownThrough().time(), Absent: c.now.Absent}, false
		} else if err != nil {
			return c.now, false
		}
	}
	c.ahead = true
	return Moment{At: c.walker.at.time(), Absent: c.walker.absent}, true
}

// arrive makes the walker's moment the cursor's.
func (c *Cursor) arrive(since instant) {
	next := Moment{At: since.time(), Absent: c.walker.absent}
	if source := c.walker.picture(); source != nil {
		next.Changed, c.walker.reel.changed = c.walker.reel.changed.Intersect(source.Bounds()), image.Rectangle{}
		if source.Size != c.picture.Size {
			c.picture.Resize(source.Size)
			next.Changed = source.Bounds()
		} else if c.now.Absent != "" {
			next.Changed = source.Bounds()
		}
		for y := next.Changed.Min.Y; y < next.Changed.Max.Y; y++ {
			row := y * source.Size.X
			copy(c.picture.Pix[row+next.Changed.Min.X:], source.Pix[row+next.Changed.Min.X:row+next.Changed.Max.X])
		}
	}
	c.now, c.ahead = next, false
}

// Close ends the use of the cursor.
func (c *Cursor) Close() { c.walker.close() }
