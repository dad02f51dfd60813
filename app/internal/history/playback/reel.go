package playback

import (
	"bytes"
	"context"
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
	marked  bool            // the picture is from a packed block, which says whether it is a notice
	notice  bool
	broken  bool // by damage; the picture is worthless
}

// openReel plays the greeting, and then goes on at a mark.
func openReel(file io.ReaderAt, o *outline, from mark) (*reel, error) {
	greeting := make([]byte, o.Greeting)
	if _, err := file.ReadAt(greeting, 0); err != nil {
		return nil, err
	}
	r := &reel{blocks: readBlocks(file, from, o.End.Offset), since: from.Since}
	var err error
	if r.player, err = fbs.NewPlayer(io.MultiReader(bytes.NewReader(greeting), r.blocks)); err != nil {
		return nil, err
	}
	r.changed = everything
	return r, nil
}

// upcoming returns the next block that does more than note the time.
func (r *reel) upcoming() (block, bool) {
	b, ok := r.blocks.peek()
	for ; ok && b.idle(); b, ok = r.blocks.peek() {
		r.blocks.take()
	}
	return b, ok && !r.broken
}

// playTo plays all that belongs to the picture at a time.
func (r *reel) playTo(ctx context.Context, t instant) error {
	for b, ok := r.upcoming(); ok && ctx.Err() == nil; b, ok = r.upcoming() {
		header, packed := headerOf(b.data)
		samePicture := packed && header.Notice == r.notice && (header.Sharpens || header.Changed.Empty())
		if b.at > t && !samePicture {
			break
		}
		r.marked, r.notice = packed, header.Notice
		if changed := r.playBlock(); changed && !samePicture {
			r.since = b.at
		}
	}
	if r.blocks.err != nil {
		return r.blocks.err
	}
	return ctx.Err()
}

func (r *reel) playBlock() (changed bool) {
	b, _ := r.blocks.peek()
	for {
		step, err := r.player.Next()
		if err != nil {
			r.broken = true
			return true
		}
		changed, r.changed = changed || !step.Changed.Empty(), r.changed.Union(step.Changed)
		if r.blocks.offset > b.offset && r.player.AtBlockEnd() {
			return changed
		}
	}
}

func (r *reel) showsNotice() bool {
	return r.notice || !r.marked && showsNotice(r.player.Picture())
}
