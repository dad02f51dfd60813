package agent

import (
	_ "embed"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

const unicodeKeysyms = 0x01000000

// xNames has a line for each keysym that X names, which are the names that xdotool knows.
//
//go:generate sh -c "awk -f keysyms.awk /usr/include/X11/keysymdef.h /usr/include/X11/XF86keysym.h > keysyms.txt"
//go:embed keysyms.txt
var xNames string

// otherNames are what xdotool's aliases, the DOM's key and code, and models call the keys that X names otherwise.
var otherNames = map[string]string{
	"Shift_L": "shift ShiftLeft", "Shift_R": "ShiftRight",
	"Control_L": "ctrl control ControlLeft ctrlleft ControlOrMeta", "Control_R": "ControlRight ctrlright",
	"Alt_L": "alt option opt AltLeft", "Alt_R": "AltRight", "ISO_Level3_Shift": "AltGr AltGraph", "Meta_L": "meta",
	"Super_L": "super win windows cmd command OS MetaLeft winleft", "Super_R": "MetaRight winright",
	"Return": "enter", "Escape": "esc", "Delete": "del", "Insert": "ins", "space": "spacebar", "Caps_Lock": "caps",
	"Left": "ArrowLeft LeftArrow", "Up": "ArrowUp UpArrow", "Right": "ArrowRight RightArrow", "Down": "ArrowDown DownArrow",
	"Prior": "pgup", "Next": "pgdn pgdown", "Print": "PrintScreen prtsc prtscr", "Menu": "ContextMenu apps",
	"grave": "Backquote backtick", "apostrophe": "Quote", "equal": "equals", "minus": "dash", "period": "dot", "asciitilde": "tilde",
	"KP_Enter": "NumpadEnter", "KP_Add": "NumpadAdd add", "KP_Subtract": "NumpadSubtract subtract", "KP_Multiply": "NumpadMultiply",
	"KP_Divide": "NumpadDivide divide", "KP_Decimal": "NumpadDecimal decimal", "KP_Separator": "NumpadComma separator", "KP_Equal": "NumpadEqual",
	"XF86Back": "BrowserBack", "XF86Forward": "BrowserForward", "XF86Reload": "BrowserRefresh", "XF86HomePage": "BrowserHome",
	"XF86Search": "BrowserSearch", "XF86Stop": "BrowserStop", "XF86Favorites": "BrowserFavorites",
	"XF86Copy": "Copy", "XF86Cut": "Cut", "XF86Paste": "Paste", "XF86ZoomIn": "ZoomIn", "XF86ZoomOut": "ZoomOut",
	"XF86AudioRaiseVolume": "AudioVolumeUp VolumeUp", "XF86AudioLowerVolume": "AudioVolumeDown VolumeDown", "XF86AudioMute": "AudioVolumeMute VolumeMute",
	"XF86AudioPlay": "MediaPlayPause PlayPause", "XF86AudioStop": "MediaStop", "XF86AudioNext": "MediaTrackNext", "XF86AudioPrev": "MediaTrackPrevious",
}

// keysyms returns X's names as they are written and, for models that write PAGEDOWN, all names as loose writes them.
var keysyms = sync.OnceValues(func() (exact, all map[string]uint32) {
	exact, all = map[string]uint32{}, map[string]uint32{}
	for line := range strings.Lines(xNames) {
		name, hex, _ := strings.Cut(strings.TrimSpace(line), " ")
		keysym, _ := strconv.ParseUint(hex, 16, 32) // a test compares each with X's
		// Of two letters that differ in case, X lists the small one last.
		exact[name], all[loose(name)] = uint32(keysym), uint32(keysym)
	}
	for name, others := range otherNames {
		for other := range strings.FieldsSeq(others) {
			all[loose(other)] = exact[name]
		}
	}
	for letter := 'a'; letter <= 'z'; letter++ {
		all["key"+string(letter)] = uint32(letter)
	}
	for digit := '0'; digit <= '9'; digit++ {
		all["digit"+string(digit)], all["numpad"+string(digit)] = uint32(digit), exact["KP_"+string(digit)]
	}
	return exact, all
})

var withoutJoints = strings.NewReplacer("_", "", "-", "")

func loose(name string) string { return strings.ToLower(withoutJoints.Replace(name)) }

// keysymOf reads a character, a name, or a number as in U20AC and 0xff0d.
func keysymOf(name string) (keysym uint32, known bool) {
	if r, size := utf8.DecodeRuneInString(name); size > 0 && size == len(name) {
		return keysymOfRune(r)
	}
	exact, all := keysyms()
	if keysym, known := exact[name]; known {
		return keysym, true
	}
	// Without its joints, "a-" would pass for a letter.
	if keysym, known := all[loose(name)]; known && len(loose(name)) > 1 {
		return keysym, true
	}
	if digits, ok := strings.CutPrefix(name, "U"); ok {
		if r, err := strconv.ParseUint(digits, 16, 21); err == nil {
			return keysymOfRune(rune(r))
		}
	}
	digits, ok := strings.CutPrefix(name, "0x")
	number, err := strconv.ParseUint(digits, 16, 29)
	return uint32(number), ok && err == nil && number >= ' '
}

func keysymOfRune(r rune) (keysym uint32, known bool) {
	if keysym = uint32(r); r > unicode.MaxLatin1 {
		keysym += unicodeKeysyms
	}
	return keysym, utf8.ValidRune(r) && !unicode.IsControl(r)
}
