package keymap

import (
	"fmt"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A piece of text is short enough that a takeover cuts in at once, and needs at most a third of Xvnc's spare keycodes.
const (
	pieceLength  = 32
	pieceForeign = 6
)

// CheckText reports whether every character of text is one that keys can type.
func CheckText(text string) error {
	if !utf8.ValidString(text) {
		return fmt.Errorf("%w: the text is not UTF-8", ErrCannotType)
	}
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && fromRune(r) <= 0xFF }) {
		return fmt.Errorf("%w: the text has a control character other than tab and newline", ErrCannotType)
	}
	return nil
}

// HasForeign reports whether typing text needs a Display.
func HasForeign(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return Foreign(fromRune(r)) })
}

// Type yields the strokes for text that passed CheckText, in pieces. Each piece leaves the keys as it found them,
// so the caller may stop after any.
func (k *Keyboard) Type(text string) iter.Seq[[]Stroke] {
	return func(yield func([]Stroke) bool) {
		var piece []Stroke
		foreign := 0
		for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
			piece = append(piece, Tap(fromRune(r))...)
			if Foreign(fromRune(r)) {
				foreign++
			}
			if len(piece) == 2*pieceLength || foreign == pieceForeign {
				if !yield(k.withoutModifiers(piece)) {
					return
				}
				piece, foreign = nil, 0
			}
		}
		if piece != nil {
			yield(k.withoutModifiers(piece))
		}
	}
}
