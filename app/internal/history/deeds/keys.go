package deeds

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// The patterns match names in lower case, without _ and -. A key that they do not know counts as text.
var (
	commandKey = regexp.MustCompile(`^(ctrl|control|controlormeta|alt|option|opt|meta|super|hyper|win|windows|cmd|command|os)(l|r|left|right)?$`)
	silentKey  = regexp.MustCompile(`^(shift(l|r|left|right)?|altgr(aph)?|caps(lock)?|(num|scroll)lock|return|(kp|numpad)?enter|(isoleft)?tab|` +
		`esc(ape)?|backspace|del(ete)?|ins(ert)?|home|end|prior|next|page(up|down)|pg(up|dn|down)|(arrow)?(left|right|up|down)(arrow)?|` +
		`f\d\d?|print(screen)?|pause|(context)?menu|copy|cut|paste|undo|redo|(xf86|browser)(back|forward|reload|refresh|home(page)?|search|stop))$`)
	withoutJoints = strings.NewReplacer("_", "", "-", "")
)

// sortKeys returns the chords that type no text, and counts the characters of the others: a password can be spelt key by key.
// Unless the chords were accepted, a name in them may be any word.
func sortKeys(chords string, accepted bool) (silent string, characters int) {
	var kept []string
	for chord := range strings.FieldsSeq(strings.ReplaceAll(chords, " + ", "+")) {
		names := strings.Split(withoutJoints.Replace(strings.ToLower(chord)), "+")
		shortcut := slices.ContainsFunc(names, commandKey.MatchString)
		printing := slices.DeleteFunc(names, func(name string) bool { return commandKey.MatchString(name) || silentKey.MatchString(name) })
		switch {
		case len(printing) == 0, shortcut && (accepted || utf8.RuneCountInString(strings.Join(printing, "")) <= 1):
			kept = append(kept, chord)
		case strings.HasSuffix(chord, "+"): // the key +, whose name has been split in two
			characters += max(1, len(printing)-1)
		default:
			characters += len(printing)
		}
	}
	return strings.Join(kept, " "), characters
}
