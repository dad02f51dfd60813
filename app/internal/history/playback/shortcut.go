package playback

import (
	"bytes"
	"context"
	"errors"
	"image"
	"io"
	"slices"

	"github.com/screenrelay/screenrelay/rfb"
)

// maxShortcut bounds a shortcut's memory. One that is longer would save little.
const maxShortcut = 8 << 20

var errNoShortcut = errors.New("too much is needed to make the picture")

// A shortcut leads from one place in a file that is not tangled to another, by only those rectangles whose pixels are still to be
// seen there. Found by reading backwards, it gives any picture of an hour without key pictures for little more than the reading.
type shortcut struct {
	to     mark
	rects  [][]byte // newest first
	bytes  int
	needed *region // the pixels that those leave unexplained
	afresh bool    // they need no earlier picture
}

// A chunk is the blocks from one mark to the next.
type chunk struct {
	data  []byte
	rects []rect
	end   mark
}

// findShortcut leads from a place to the picture at a time.
func findShortcut(ctx context.Context, file io.ReaderAt, o *outline, from mark, t instant) (*shortcut, error) {
	var s *shortcut
	var c chunk
	for i := o.markBefore(t); i >= 0 && o.endOf(i) > from.Offset && ctx.Err() == nil; i-- {
		start := o.Marks[i]
		if start.Offset < from.Offset {
			start = from
		}
		if err := c.read(file, start, o.endOf(i), t); err != nil {
			return nil, err
		}
		if s == nil {
			s = &shortcut{to: c.end, needed: wholeRegion(c.end.Size)}
		}
		if s.trace(c.rects); s.bytes > maxShortcut {
			return nil, errNoShortcut
		} else if s.afresh {
			break
		}
	}
	if s == nil {
		s = &shortcut{to: from}
	}
	return s, ctx.Err()
}

func (c *chunk) read(file io.ReaderAt, start mark, limit int64, until instant) error {
	c.data, c.rects, c.end = slices.Grow(c.data[:0], int(limit-start.Offset))[:limit-start.Offset], c.rects[:0], start
	if _, err := file.ReadAt(c.data, start.Offset); err != nil {
		return err
	}
	for rest := c.data; len(rest) > 0; {
		b, whole := cutBlock(rest, c.end.At)
		if whole && b.at > until {
			break
		}
		rects, plain := rectsOf(c.rects, b.data)
		if !whole || !plain || c.end.note(b.at, rects[len(c.rects):]) < 0 {
			return errNoShortcut // the file has changed under its outline
		}
		c.rects = rects
		rest, c.end.Offset, c.end.At = rest[len(b.framed):], c.end.Offset+int64(len(b.framed)), b.at
	}
	return nil
}

// trace goes back through rectangles that came before all that it has seen.
func (s *shortcut) trace(rects []rect) {
	for _, r := range slices.Backward(rects) {
		if r.encoding == rfb.EncodingDesktopSize {
			s.afresh = true
			return
		}
		if !s.needed.take(r.area) {
			continue
		}
		if r.encoding == rfb.EncodingCopyRect {
			s.needed.putBack(r.source().Sub(r.area.Min))
		}
		s.rects, s.bytes = append(s.rects, bytes.Clone(r.bytes)), s.bytes+len(r.bytes)
	}
	s.afresh = s.needed.empty()
}

// updates returns the rectangles as a server would send them.
func (s *shortcut) updates() []byte {
	out := make([]byte, 0, s.bytes+(len(s.rects)+1)*updateHeader)
	for _, r := range slices.Backward(s.rects) {
		out = append(rfb.AppendUpdateHeader(out, 1), r...)
	}
	return out
}

// note moves a mark's Since and Size past a block's rectangles, and returns how many pixels they paint.
// That is -1 if one reaches off the screen, or is a resize that changes nothing.
func (m *mark) note(at instant, rects []rect) (pixels int) {
	for _, r := range rects {
		screen := image.Rectangle{Max: m.Size}
		switch r.encoding {
		case rfb.EncodingDesktopSize:
			if m.Size = r.area.Size(); m.Size == screen.Max || m.Size.X*m.Size.Y > maxBlock {
				return -1
			}
		case rfb.EncodingCopyRect:
			if !r.area.Add(r.source().Sub(r.area.Min)).In(screen) {
				return -1
			}
			fallthrough
		default:
			if !r.area.In(screen) {
				return -1
			}
		}
		pixels += r.area.Dx() * r.area.Dy()
	}
	if pixels > 0 {
		m.Since = at
	}
	return pixels
}
