package wire

import (
	"context"
	"encoding/binary"
	"fmt"
	"image"
	"slices"
	"sync"
	"time"

	"github.com/screenrelay/screenrelay/internal/codec/glyph"
	"github.com/screenrelay/screenrelay/internal/picture"
)

const paintedSize = 6

// An echo is no more than a large letter and a caret.
const echoPixels, echoBytes = 32 * 32, 300

// A Message is one picture message: Head, then Body, which other viewers share. Neither may be changed.
type Message struct {
	Seq        uint32
	Head, Body []byte
	Urgent     bool // it may be the echo of a key, or something that an echo or the next frame of a film must wait for
}

// A Stream numbers one connection's picture messages and works out which must wait for which.
// Next is for one goroutine; the other methods are safe beside it.
type Stream struct {
	feed   picture.Feed
	cache  string
	size   image.Point // still to be told, if not zero
	glyphs glyphSender

	mu        sync.Mutex
	unpainted []sent // not yet painted, oldest first
	lastSent  uint32
}

type sent struct {
	Message
	update picture.Update
	delta  glyph.Delta
}

// Open waits until the screen is confirmed current or unreachable, and starts its picture.
// cache names the viewer's tile cache, if it has one.
func Open(ctx context.Context, feed picture.Feed, cache string) *Stream {
	size, _ := feed.Greet(ctx)
	s := &Stream{feed: feed, cache: cache, size: size}
	s.Display(false, 1)
	return s
}

// Display says whether the viewer decodes video, and how many times smaller than its size it shows the screen.
func (s *Stream) Display(video bool, shrink int) {
	profile := picture.BuiltinProfile
	profile.Shrink = uint8(min(max(shrink, 1), picture.MaxShrink))
	s.feed.Configure(picture.Options{Profile: profile, Cache: s.cache, Video: video, Shelves: true})
}

// Next returns the message to write now, if there is one and the link has room. Call it until
// it has none whenever the feed is ready.
func (s *Stream) Next() (Message, bool) {
	update, ok := s.nextUpdate()
	if !ok {
		return Message{}, false
	}
	body := bodyOf(update)
	delta := s.glyphs.prepare(update)

	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastSent = s.feed.Sent(deltaSize(delta) + len(body))
	head := append(binary.BigEndian.AppendUint32(append(make([]byte, 0, 16), TypePicture), s.lastSent), 0)
	for _, earlier := range s.unpainted {
		if conflict(earlier.update, update) || s.glyphs.follows(&earlier, delta) {
			head = binary.BigEndian.AppendUint32(head, earlier.Seq)
			head[5]++
		}
	}
	if update.Shelve > 0 {
		head = append(head, opShelve, byte(update.Shelve))
	}
	message := Message{Seq: s.lastSent, Head: appendDelta(head, delta), Body: body}
	message.Urgent = area(update) <= echoPixels && len(body) <= echoBytes || hasVideo(update)
	s.unpainted = append(s.unpainted, sent{message, update, delta})
	return message, true
}

// bodyOf returns an update's operations, but for the glyphs that it needs.
func bodyOf(update picture.Update) []byte {
	switch {
	case update.Patch != nil:
		return appendRuns(slices.Clip(update.Patch.Bytes(encoder{})), opRecall, update.Recall)
	case update.Keep != nil:
		return appendRuns(nil, opKeep, update.Keep)
	case update.Cursor != nil:
		return appendCursor(nil, update.Cursor)
	default:
		return appendPoint([]byte{opSize}, update.Size)
	}
}

func (s *Stream) nextUpdate() (picture.Update, bool) {
	if size := s.size; size != (image.Point{}) {
		s.size = image.Point{}
		return picture.Update{Size: size}, true
	}
	for {
		// The title travels with the screen's state.
		if update, ok := s.feed.Next(); update.Title == nil {
			return update, ok
		}
	}
}

// area is how many pixels an update writes.
func area(u picture.Update) (pixels int) {
	for _, op := range u.Ops() {
		pixels += op.Rect.Dx() * op.Rect.Dy()
	}
	for _, run := range u.Recall {
		pixels += run.Rect.Dx() * run.Rect.Dy()
	}
	return pixels
}

func hasVideo(u picture.Update) bool {
	return slices.ContainsFunc(u.Ops(), func(op picture.Op) bool { return op.Kind == picture.Video })
}

// Painted takes a message of TypePainted, type byte included.
func (s *Stream) Painted(message []byte) error {
	if len(message) != paintedSize {
		return fmt.Errorf("a painted message has %d bytes, not %d", len(message), paintedSize)
	}
	seq, held := binary.BigEndian.Uint32(message[1:]), time.Duration(message[5])*time.Millisecond
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.unpainted, func(m sent) bool { return m.Seq == seq }); i >= 0 {
		s.unpainted = slices.Delete(s.unpainted, i, i+1)
		s.feed.Acknowledge(seq, held)
	}
	return nil
}

func (s *Stream) LastSent() uint32 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.lastSent
}

// conflict reports whether the order of two updates matters.
func conflict(a, b picture.Update) bool {
	if touchesAll(a) || touchesAll(b) || hasVideo(a) && hasVideo(b) || cacheConflict(a, b) || cacheConflict(b, a) {
		return true
	}
	if a.Patch == nil || b.Patch == nil {
		return a.Cursor != nil && b.Cursor != nil
	}
	for i := range a.Patch.Ops {
		for j := range b.Patch.Ops {
			if x, y := &a.Patch.Ops[i], &b.Patch.Ops[j]; x.Rect.Overlaps(y.Rect) || x.Rect.Overlaps(source(y)) || y.Rect.Overlaps(source(x)) {
				return true
			}
		}
	}
	return false
}

func touchesAll(u picture.Update) bool { return u.Size != (image.Point{}) || u.Shelve > 0 }

// source is the part of the picture that an operation reads.
func source(op *picture.Op) image.Rectangle {
	if op.Kind != picture.Copy {
		return image.Rectangle{}
	}
	return op.Rect.Add(op.From.Sub(op.Rect.Min))
}
