package dialect

import (
	"strings"
	"unicode/utf8"
)

// foreignKeys mean something else to xdotool, or nothing. Its meta, for one, is on the Alt key.
var foreignKeys = map[string]string{
	"meta": "super", "metaleft": "Super_L", "metaright": "Super_R", "controlormeta": "ctrl", " ": "space",
}

// chord joins the keys that a field names, each of which may itself be a chord such as "Control+A".
func (r *reader) chord(field string, names ...string) string {
	var keys []string
	for _, name := range names {
		if name == "+" || strings.HasSuffix(name, "++") {
			name = name[:len(name)-1] + "plus"
		}
		for key := range strings.SplitSeq(name, "+") {
			keys = append(keys, xdotoolName(key))
		}
	}
	chord := strings.Join(keys, "+")
	if chord == "" || !r.screen.IsChord(chord) {
		r.fail("%s must name a few keys to press together, such as Enter, PageDown, or Control and A; use the action type for text", field)
	}
	return chord
}

// xdotoolName takes a letter for its key, since these models write ctrl+a as CTRL and A.
func xdotoolName(key string) string {
	if key != " " {
		key = strings.Join(strings.Fields(key), "") // a space would begin another chord
	}
	lower := strings.ToLower(key)
	if ours, foreign := foreignKeys[lower]; foreign {
		return ours
	}
	if utf8.RuneCountInString(key) == 1 {
		return lower
	}
	return key
}
