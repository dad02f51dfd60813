package wire

import (
	"encoding/binary"
	"slices"

	"github.com/screenrelay/screenrelay/internal/codec/glyph"
	"github.com/screenrelay/screenrelay/internal/picture"
)

// The operations of the text codec.
const (
	opForget = 10 + iota
	opDefine
	opText
)

func appendText(out []byte, op *picture.Op) []byte {
	return appendData(binary.BigEndian.AppendUint32(appendRect(out, opText, op.Rect), op.Text.Generation()), op.Data)
}

// A tutor sees to it that a viewer has the glyphs that it is about to need.
type tutor struct {
	memory glyph.Memory
	pieces []*glyph.Piece // of the last update
}

// teach returns what must go ahead of an update.
func (t *tutor) teach(update picture.Update) glyph.Lesson {
	clear(t.pieces)
	t.pieces = t.pieces[:0]
	if update.Patch != nil {
		for i := range update.Patch.Ops {
			if piece := update.Patch.Ops[i].Text; piece != nil {
				t.pieces = append(t.pieces, piece)
			}
		}
	}
	return t.memory.Teach(t.pieces)
}

// follows reports whether the last update, which came with lesson, must wait for an earlier message because of glyphs.
func (t *tutor) follows(earlier *sent, lesson glyph.Lesson) bool {
	switch {
	case len(t.pieces) == 0:
		return false
	case lesson.Forget:
		return earlier.update.Patch != nil && slices.ContainsFunc(earlier.update.Patch.Ops, func(op picture.Op) bool { return op.Text != nil })
	default:
		return earlier.lesson.Forget || slices.ContainsFunc(earlier.lesson.Definitions, func(d *glyph.Definitions) bool {
			return slices.ContainsFunc(t.pieces, d.Serve)
		})
	}
}

// lessonSize is how much appendLesson appends.
func lessonSize(lesson glyph.Lesson) (size int) {
	if lesson.Forget {
		size++
	}
	for _, d := range lesson.Definitions {
		size += 9 + len(d.Data)
	}
	return size
}

func appendLesson(out []byte, lesson glyph.Lesson) []byte {
	if lesson.Forget {
		out = append(out, opForget)
	}
	for _, d := range lesson.Definitions {
		out = appendData(binary.BigEndian.AppendUint32(append(out, opDefine), d.Generation), d.Data)
	}
	return out
}
