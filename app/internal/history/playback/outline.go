package playback

import (
	"bytes"
	"context"
	"image"
	"io"
	"math"
	"slices"
	"sort"

	"github.com/screenrelay/screenrelay/internal/codec/fbs"
)

const (
	// maxSilence is how long a recorder, which writes each second, may write nothing before it counts as having stood still.
	maxSilence = 5 * second
	// markEvery is the number of bytes between two marks of a file that has no key pictures.
	markEvery = 1 << 20
)

// A mark is a place in a file, just before a block.
type mark struct {
	Offset int64
	At     instant     // no earlier than the block before, and no later than that one
	Since  instant     // when the picture before it had appeared
	Size   image.Point // of that picture
	Key    int64       // in a packed file, the offset of the last key picture, from which on its glyphs are defined
}

// A burst says how much of the screen changed within one second, in 255ths on a scale of square roots.
type burst struct {
	Second uint32
	Level  uint8
}

func (b burst) share() float64 { return float64(b.Level) * float64(b.Level) / (255 * 255) }

// An outline is what a file's blocks tell without being decoded. Its times count from the file's start.
type outline struct {
	Greeting int64 // bytes, with the signature; 0 if the file cannot be played
	End      mark  // after the last whole block, and with its time
	Packed   bool  // its Marks are whole pictures, and its Notices are known
	Tangled  bool  // not every block passes rectsOf
	Beats    bool  // it notes the time on a still screen, so silence means that nothing was recorded

	Covered  spans // from the first picture to the last block, but for silences
	Notices  spans
	Marks    []mark
	Activity []burst
	Survey   survey

	Source source
}

func (o *outline) notices() spans { return union(o.Notices, o.Survey.Notices) }

// markBefore returns the last mark at or before a time, or else the first.
func (o *outline) markBefore(t instant) int {
	return max(0, sort.Search(len(o.Marks), func(i int) bool { return o.Marks[i].At > t })-1)
}

// endOf returns the offset of the mark after one, or of the end.
func (o *outline) endOf(i int) int64 {
	if i+1 < len(o.Marks) {
		return o.Marks[i+1].Offset
	}
	return o.End.Offset
}

// extended returns the outline of the file's first size bytes. It leaves o as it is, for those who are reading it.
func (o outline) extended(ctx context.Context, file io.ReaderAt, size int64) (*outline, error) {
	if o.Greeting == 0 {
		if err := o.greet(file, size); err != nil || o.Greeting == 0 {
			return &o, err
		}
	}
	o.Covered, o.Notices, o.Marks, o.Activity = slices.Clone(o.Covered), slices.Clone(o.Notices), slices.Clone(o.Marks), slices.Clone(o.Activity)
	in := readBlocks(file, o.End, size)
	var rects []rect
	for b, ok := in.take(); ok; b, ok = in.take() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		here := o.End
		here.At = b.at
		header, packed := fbs.HeaderOf(b.data)
		if !packed && !o.Packed && o.wantsMark(b) {
			o.Marks = append(o.Marks, here)
		}
		switch {
		case b.idle():
			o.Beats = true
		case packed:
			o.notePacked(here, header)
		default:
			rects = o.notePlain(here, b.data, rects[:0])
		}
		o.cover(b.at)
		o.End.Offset, o.End.At = in.offset, b.at
	}
	return &o, in.err
}

// greet finds where the updates begin.
func (o *outline) greet(file io.ReaderAt, size int64) error {
	signature := make([]byte, signatureSize)
	in := readBlocks(file, mark{Offset: signatureSize}, size)
	if _, err := file.ReadAt(signature, 0); err != nil {
		in.fail(err)
	} else if player, err := fbs.NewPlayer(io.MultiReader(bytes.NewReader(signature), in)); err == nil {
		o.Greeting, o.End = in.offset, mark{Offset: in.offset, At: in.at, Size: player.Picture().Size}
	}
	return in.err
}

func (o *outline) wantsMark(next block) bool {
	if len(o.Marks) == 0 {
		return !next.idle()
	}
	return o.End.Offset-o.Marks[len(o.Marks)-1].Offset >= markEvery
}

func (o *outline) notePacked(here mark, h fbs.Header) {
	o.Packed, o.Beats, o.Notices = true, true, o.Notices.switched(here.At, h.Notice)
	if h.Key {
		here.Key, o.End.Key = here.Offset, here.Offset
	}
	switch {
	case here.Key == 0: // damaged before its first picture
	case h.Whole: // paints everything, whatever has changed
		o.Marks, o.End.Size = append(o.Marks, here), h.Changed.Size()
		o.noteChange(here.At, 1)
	case !h.Sharpens:
		o.noteChange(here.At, h.Changed.Dx()*h.Changed.Dy())
	}
}

func (o *outline) notePlain(here mark, data []byte, rects []rect) []rect {
	rects, plain := rectsOf(rects, data)
	pixels := o.End.note(here.At, rects)
	if !plain || pixels < 0 {
		const pixelsPerByte = 10 // of a usual screen, compressed
		o.Tangled, pixels = true, pixelsPerByte*len(data)
	}
	o.noteChange(here.At, pixels)
	return rects
}

func (o *outline) noteChange(at instant, pixels int) {
	if pixels == 0 || len(o.Covered) == 0 { // the first picture is no change of the screen
		return
	}
	if n := len(o.Activity); n == 0 || o.Activity[n-1].Second != uint32(at/second) {
		o.Activity = append(o.Activity, burst{Second: uint32(at / second)})
	}
	now := &o.Activity[len(o.Activity)-1]
	share := now.share() + float64(pixels)/float64(max(1, o.End.Size.X*o.End.Size.Y))
	now.Level = uint8(max(1, math.Round(255*math.Sqrt(min(share, 1)))))
}

// cover extends what is recorded up to a block's time.
func (o *outline) cover(at instant) {
	switch {
	case len(o.Marks) == 0:
	case len(o.Covered) == 0 || o.Beats && at-o.End.At > maxSilence:
		o.Covered = append(o.Covered, span{at, at + 1})
	default:
		o.Covered[len(o.Covered)-1].End = at + 1
	}
}
