package diary

import (
	"cmp"
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/screenrelay/screenrelay/app/internal/devtools"
	"github.com/screenrelay/screenrelay/app/internal/history/deeds"
)

// keyGap is the pause that ends a run of keys.
const keyGap = time.Second

// The protocol's bits for modifiers.
const (
	alt = 1 << iota
	ctrl
	meta
	shift
)

var (
	modifierKey = regexp.MustCompile(`^(Shift|Control|Alt|AltGraph|Meta)$`)
	// keyName has the form of the DOM's names. The bot can send any text as one.
	keyName = regexp.MustCompile(`^(\S|[A-Z][A-Za-z]{1,19}\d{0,2}|F\d\d?)$`)
)

func (d *Diary) readKey(c *devtools.Command, p parameters) {
	shortcut := p.Modifiers&(alt|ctrl|meta) != 0
	switch prints := strings.ContainsFunc(p.Text, unicode.IsGraphic); {
	case p.Type == "keyUp", modifierKey.MatchString(p.Key):
	case prints && (!shortcut || p.Type == "char"):
		d.readText(c, p.Text)
	case p.Type == "char":
	case utf8.RuneCountInString(p.Key) == 1 && !shortcut: // its text follows as a char
	case p.AutoRepeat && d.continues(c, "key"):
		d.extend(c, keyGap)
	default:
		key := cmp.Or(p.Key, p.Code)
		if key == " " {
			key = "space"
		} else if !keyName.MatchString(key) {
			d.begin(c, deeds.Action{Name: "key"}, 0)
			return
		}
		d.begin(c, deeds.Action{Name: "key", Keys: chord(p.Modifiers, key)}, clickGap)
	}
}

// readText takes a character for part of a run, and a longer text for all that goes into a field.
func (d *Diary) readText(c *devtools.Command, text string) {
	switch {
	case utf8.RuneCountInString(text) != 1:
		d.begin(c, deeds.Action{Name: "type", Text: text}, 0)
	case d.continues(c, "type"):
		d.open.Text += text
		d.extend(c, keyGap)
	default:
		d.begin(c, deeds.Action{Name: "type", Text: text}, keyGap)
	}
}

// chord names the modifiers, and then the key if there is one.
func chord(modifiers int, key string) string {
	var names strings.Builder
	for _, m := range []struct {
		bit  int
		name string
	}{{ctrl, "ctrl+"}, {alt, "alt+"}, {meta, "super+"}, {shift, "shift+"}} {
		if modifiers&m.bit != 0 {
			names.WriteString(m.name)
		}
	}
	if key == "" {
		return strings.TrimSuffix(names.String(), "+")
	}
	return names.String() + key
}
