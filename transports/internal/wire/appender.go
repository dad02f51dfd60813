package wire

import "github.com/screenrelay/screenrelay/internal/picture"

// NewAppender implements picture.NewAppender, for a link that keeps its messages in order.
func NewAppender() func(out []byte, u picture.Update) []byte {
	var glyphs glyphSender
	return func(out []byte, u picture.Update) []byte {
		return append(appendDelta(out, glyphs.prepare(u)), bodyOf(u)...)
	}
}
