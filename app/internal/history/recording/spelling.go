package recording

import (
	"image"

	"github.com/screenrelay/screenrelay/internal/codec/packed"
	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/rfb"
)

// quality is that of noVNC's default level, so that the two share what is encoded.
const quality = 79

// A spelling turns a feed's updates into the blocks of a recording.
type spelling interface {
	options() picture.Options
	// restart says that the next update paints the whole screen.
	restart()
	// wantsRestart reports whether it should.
	wantsRestart() bool
	block(update picture.Update, size image.Point) []byte
}

// standard is Tight, which other programs can play.
type standard struct {
	size image.Point // as last written
}

func (*standard) options() picture.Options {
	return picture.Options{Profile: picture.Profile{Quality: quality}}
}
func (*standard) restart()           {}
func (*standard) wantsRestart() bool { return false }

func (s *standard) block(update picture.Update, size image.Point) []byte {
	message := update.Patch.Bytes(nativeRFB{})
	if size != s.size {
		s.size = size
		message = append(rfb.AppendDesktopSize(rfb.AppendUpdateHeader(nil, 1), size), message...)
	}
	return message
}

type nativeRFB struct{}

func (nativeRFB) Marshal(ops []picture.Op) []byte { return picture.MarshalRFB(ops, rfb.NativeFormat()) }

// compact is far smaller, and has whole pictures at which playing can begin.
type compact struct{ encoder packed.Encoder }

// A recording has room for every shelf that a feed may name.
const _ = uint(packed.Shelves - picture.Shelves)

func (*compact) options() picture.Options {
	return picture.Options{Profile: picture.Profile{Only: picture.Bare, Glyphs: true, Quality: quality}, Shelves: true}
}

func (c *compact) restart()           { c.encoder.Restart() }
func (c *compact) wantsRestart() bool { return c.encoder.RestartDue() }

func (c *compact) block(update picture.Update, size image.Point) []byte {
	e := &c.encoder
	if e.Begin(size); update.Shelve > 0 {
		e.Shelve(update.Shelve - 1)
	}
	for _, op := range update.Patch.Ops {
		switch {
		case op.Kind == picture.Copy:
			e.Move(op.Rect, op.From)
		case op.Kind == picture.Unshelve:
			e.Unshelve(op.Rect, op.From, op.Shelf-1)
		case op.Kind == picture.JPEG:
			e.Still(op.Rect, op.Data)
		case op.Photo:
			e.Photo(op.Rect, op.Source)
		default:
			e.Paint(op.Rect, op.Source)
		}
	}
	return e.End(update.StandIn, update.Patch.Refinement)
}
