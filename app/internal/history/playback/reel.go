package playback

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"image"
	"io"

	"github.com/screenrelay/screenrelay/internal/codec/fbs"
)

var everything = image.Rect(0, 0, 1<<16, 1<<16)

// A reel decodes one file, forwards. Its times count from the file's start.
type reel struct {
	blocks *blocks
	player *fbs.Player

	since   instant         // when the picture appeared
	changed image.Rectangle // since its user last cleared it
	packed  bool            // the picture is from a packed block, which says whether it is a notice
	notice  bool
	broken  bool // by damage; the picture is worthless
}

// openReel plays a prelude, which has at least the signature and a greeting, and is to go on in the file at a mark.
func openReel(prelude []byte, file io.ReaderAt, o *outline, from mark) (_ *reel, err error) {
	r := &reel{blocks: readBlocks(file, from, o.End.Offset), since: from.Since, changed: everything}
	if r.player, err = fbs.NewPlayer(io.MultiReader(bytes.NewReader(prelude), r.blocks)); err != nil {
		return nil, err
	}
	return r, nil
}

// reelFromWhole begins at a file's first picture, or at a whole picture of a packed one.
func reelFromWhole(file io.ReaderAt, o *outline, whole mark) (*reel, error) {
	greeting := make([]byte, o.Greeting)
	if _, err := file.ReadAt(greeting, 0); err != nil {
		return nil, err
	}
	r, err := openReel(greeting, file, o, whole)
	if err != nil || whole.Key == 0 {
		return r, err
	}
	earlier := readBlocks(file, mark{Offset: whole.Key, At: whole.At}, whole.Offset)
	for b, ok := earlier.take(); ok && !r.broken; b, ok = earlier.take() {
		r.broken = r.player.Skip(b.data) != nil
	}
	return r, earlier.err
}

// reelFromSnapshot begins with a snapshot, if there is one, and some updates of it, after which it is at a mark.
func reelFromSnapshot(file io.ReaderAt, o *outline, snapshot *fbs.Snapshot, updates []byte, at mark) (*reel, error) {
	var prelude bytes.Buffer
	out := fbs.NewWriter(&prelude)
	_ = out.WriteBlock(fbs.Greeting(at.Size, ""), 0) // to memory
	if len(updates) > 0 {
		_ = out.WriteBlock(updates, 0)
	}
	r, err := openReel(prelude.Bytes(), file, o, at)
	if err != nil {
		return nil, err
	}
	if snapshot != nil {
		r.player.Restore(*snapshot)
	}
	for more := len(updates) > 0; more && !r.broken; more = !r.player.AtBlockEnd() {
		r.step()
	}
	return r, nil
}

// reelFor returns a reel from which the picture at a time is soon reached.
func (t *tape) reelFor(ctx context.Context, file io.ReaderAt, o *outline, at instant) (*reel, error) {
	if o.Packed {
		return reelFromWhole(file, o, o.Marks[o.markBefore(at)])
	}
	from, snapshot := t.snapshotBefore(o, at)
	if !o.Tangled {
		s, err := findShortcut(ctx, file, o, from, at)
		if err == nil && s.afresh {
			snapshot = nil
		}
		if err == nil {
			return reelFromSnapshot(file, o, snapshot, s.updates(), s.to)
		} else if !errors.Is(err, errNoShortcut) {
			return nil, err
		}
	}
	return resumeReel(file, o, snapshot, from)
}

// resumeReel begins at a snapshot or, without one, at the file's start.
func resumeReel(file io.ReaderAt, o *outline, snapshot *fbs.Snapshot, at mark) (*reel, error) {
	if snapshot == nil {
		return reelFromWhole(file, o, at)
	}
	return reelFromSnapshot(file, o, snapshot, nil, at)
}

// isShortOf reports whether beginning anew at a whole picture would save work, or get past damage.
func (r *reel) isShortOf(whole mark) bool {
	return whole.Offset > r.blocks.offset || r.broken && whole.Offset == r.blocks.offset
}

// upcoming returns the next block that does more than note the time. Of one that is partly played it has only the time.
func (r *reel) upcoming() (block, bool) {
	if r.broken || !r.player.AtBlockEnd() {
		return block{at: r.blocks.at}, !r.broken
	}
	b, ok := r.blocks.peek()
	for ; ok && b.idle(); b, ok = r.blocks.peek() {
		r.blocks.take()
	}
	return b, ok
}

// playTo plays all that belongs to the picture at a time.
func (r *reel) playTo(ctx context.Context, t instant) error {
	for b, ok := r.upcoming(); ok && ctx.Err() == nil; b, ok = r.upcoming() {
		header, packed := fbs.HeaderOf(b.data)
		samePicture := packed && header.Notice == r.notice && (header.Sharpens || header.Changed.Empty())
		if b.at > t && !samePicture {
			break
		}
		r.packed, r.notice = packed, header.Notice
		if changed := r.step(); (!changed.Empty() || packed || r.broken) && !samePicture {
			r.since = b.at
		}
	}
	return cmp.Or(r.blocks.err, ctx.Err())
}

func (r *reel) step() (changed image.Rectangle) {
	step, err := r.player.Next()
	r.changed, r.broken = r.changed.Union(step.Changed), err != nil
	return step.Changed
}

func (r *reel) showsNotice() bool { return r.notice || !r.packed && showsNotice(r.player.Picture()) }
