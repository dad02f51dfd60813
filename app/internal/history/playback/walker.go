package playback

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/screenrelay/screenrelay/internal/wait"
	"github.com/screenrelay/screenrelay/rfb"
)

const (
	// curtainLingers is how long after a takeover a notice still counts as its curtain.
	curtainLingers = 2 * second
	// lookAgain is how often a file is looked at, while a moment is awaited that it is about to have.
	lookAgain = 20 * time.Millisecond
)

// seeks bounds how many there are at once, on all screens, since each holds some pictures.
var seeks = semaphore.NewWeighted(4)

// A walker goes through a library's time, forwards, and says what there is at each moment.
type walker struct {
	library   *Library
	stretch   stretch
	takeovers spans
	listedAt  instant // nothing later counts as recorded
	file      *os.File
	reel      *reel

	at     instant
	absent Absence
	lasts  span // within which nothing changes but the reel
}

// locate takes a fresh look at the files, for the one that answers for t.
func (w *walker) locate(ctx context.Context, t instant) error {
	files, err := w.library.shelf()
	if err != nil {
		return err
	}
	s, err := files.stretchAt(ctx, t)
	if err != nil {
		return err
	}
	if s.tape != w.stretch.tape {
		w.close()
	} else if w.reel != nil {
		w.reel.blocks.extend(s.outline.End.Offset)
	}
	w.stretch, w.listedAt = s, files.now
	_, w.takeovers, err = w.library.takeovers.list() // after the files, so that it knows of all that they hold
	return err
}

// visit goes to a time, and calls arrived.
func (w *walker) visit(ctx context.Context, at time.Time, arrived func() error) error {
	if err := w.await(ctx, instantOf(at)); err != nil {
		return err
	}
	if err := seeks.Acquire(ctx, 1); err != nil {
		return err
	}
	defer seeks.Release(1)
	if err := w.moveTo(ctx, instantOf(at)); err != nil {
		return err
	}
	return arrived()
}

// await locates t, and waits if that has passed but has yet to be written.
func (w *walker) await(ctx context.Context, t instant) error {
	err := w.locate(ctx, t)
	for past := t <= w.listedAt; err == nil && past && w.stretch.growing && t >= w.stretch.recordedUntil(); {
		if err = wait.For(ctx, lookAgain); err == nil {
			err = w.locate(ctx, t)
		}
	}
	return err
}

func (w *walker) moveTo(ctx context.Context, t instant) error {
	if t >= w.stretch.End {
		if err := w.locate(ctx, t); err != nil {
			return err
		}
	}
	takeover, held := w.takeovers.around(t)
	recorded, covered := w.stretch.covered.within(span{w.stretch.Start, w.listedAt + 1}).around(t)
	w.at, w.lasts = t, span{max(takeover.Start, recorded.Start), min(takeover.End, recorded.End, w.stretch.End)}
	switch {
	case held && t <= w.listedAt:
		w.absent, w.lasts = Takeover, takeover
		return nil
	case !covered:
		w.absent = Gap
		return nil
	}
	err := w.play(ctx, t-w.stretch.tape.start)
	switch {
	case errors.Is(err, fs.ErrNotExist): // deleted since it was listed
		w.absent, err = Gap, nil
	case err != nil:
	case w.reel.broken:
		w.absent = Gap
	case !w.reel.showsNotice():
		w.absent = ""
	case t < takeover.Start+curtainLingers:
		w.absent, w.lasts.End = Takeover, min(w.lasts.End, takeover.Start+curtainLingers)
	case t > takeover.End-curtainLingers/20: // a curtain can be written before its takeover is logged
		w.absent = Takeover
	default:
		w.absent = Stale
	}
	return err
}

// play brings the reel to a time of its file, by way of a whole picture if there is one between.
func (w *walker) play(ctx context.Context, t instant) (err error) {
	if w.file == nil {
		if w.file, err = w.stretch.tape.open(); err != nil {
			return err
		}
	}
	o := w.stretch.outline
	if whole := o.Marks[o.markBefore(t)]; w.reel == nil || o.Packed && w.reel.isShortOf(whole) {
		if w.reel, err = w.stretch.tape.reelFor(ctx, w.file, o, t); err != nil {
			return err
		}
	}
	return w.reel.playTo(ctx, t)
}

// upcoming returns the next time at which anything can change.
func (w *walker) upcoming() instant {
	next := w.lasts.End
	if _, held := w.takeovers.around(w.at); held || w.reel == nil {
		return next
	}
	start, o := w.stretch.tape.start, w.stretch.outline
	b, ok := w.reel.upcoming()
	if whole := o.markBefore(w.at-start) + 1; w.reel.broken && o.Packed && whole < len(o.Marks) {
		b.at, ok = o.Marks[whole].At, true
	}
	if ok && start+b.at > w.at {
		return min(next, start+b.at)
	}
	return next
}

// step goes to the next change of picture or of absence. At the end of what is recorded it returns io.EOF, and can be tried again.
func (w *walker) step(ctx context.Context) error {
	for fresh := false; ; {
		before, next := w.absent, w.upcoming()
		if next > w.listedAt || w.stretch.growing && next >= w.stretch.recordedUntil() {
			if fresh {
				return io.EOF
			}
			if err := w.locate(ctx, w.at); err != nil {
				return err
			}
			fresh, next = true, w.at
		}
		if err := w.moveTo(ctx, next); err != nil {
			return err
		}
		if w.absent != before || w.absent == "" && !w.reel.changed.Empty() {
			return nil
		}
	}
}

// knownThrough is how long the last moment is sure to last, once step has found no other. The recorder may be a second
// behind the screen.
func (w *walker) knownThrough() instant {
	known := min(w.listedAt, w.upcoming()-1)
	if w.absent == "" {
		known = min(known, w.stretch.recordedUntil()-1)
	}
	return max(known, w.at)
}

// since is when the picture appeared, or the absence began.
func (w *walker) since() instant {
	if w.absent == "" || w.absent == Stale {
		return min(w.at, max(w.lasts.Start, w.stretch.tape.start+w.reel.since))
	}
	if w.lasts.Start == -never {
		return w.at
	}
	return w.lasts.Start
}

func (w *walker) picture() *rfb.Picture {
	if w.absent != "" {
		return nil
	}
	return w.reel.player.Picture()
}

func (w *walker) close() {
	if w.file != nil {
		_ = w.file.Close() // it was only read
	}
	w.file, w.reel = nil, nil
}
