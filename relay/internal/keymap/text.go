package keymap

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// chunkBound keeps a chunk of text to a third of Xvnc's spare keycodes.
const chunkBound = 6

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

// Type returns the strokes for a first chunk of text that passed CheckText, and the rest. A chunk has at most limit
// characters and leaves the keys as it found them. Since they may move the focus, or run a command that changes the
// layout, a tab and a line break are chunks by themselves.
func (k *Keyboard) Type(text string, limit int, keys *Keymap) (chunk []Stroke, rest string) {
	for bound := 0; text != "" && len(chunk) < 2*limit && bound < chunkBound; {
		if strings.HasPrefix(text, "\r\n") {
			text = text[1:]
		}
		r, size := utf8.DecodeRuneInString(text)
		keysym := fromRune(r)
		if (keysym == tab || keysym == enter) && chunk != nil {
			break
		}
		chunk, text = append(chunk, Tap(keysym)...), text[size:]
		if keysym == tab || keysym == enter {
			break
		}
		if keys.Needs(keysym, Typing) {
			bound++
		}
	}
	return k.withoutModifiers(chunk), text
}
