package agent

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	shiftL, shiftR, hyperR = 0xFFE1, 0xFFE2, 0xFFEE
	unicodeKeysyms         = 0x01000000
	maxChord               = 8
)

// keyRuns name consecutive keysyms of X's keysymdef.h from the first, with aliases after slashes.
var keyRuns = map[uint32]string{
	' ': "space/spacebar exclam quotedbl numbersign dollar percent ampersand apostrophe parenleft parenright asterisk plus comma minus period slash",
	':': "colon semicolon less equal greater question at",
	'[': "bracketleft backslash bracketright asciicircum underscore grave",
	'{': "braceleft bar braceright asciitilde",
	0xA0: "nobreakspace exclamdown cent sterling currency yen brokenbar section diaeresis copyright ordfeminine guillemotleft notsign hyphen " +
		"registered macron degree plusminus twosuperior threesuperior acute mu paragraph periodcentered cedilla onesuperior masculine " +
		"guillemotright onequarter onehalf threequarters questiondown " +
		"Agrave Aacute Acircumflex Atilde Adiaeresis Aring AE Ccedilla Egrave Eacute Ecircumflex Ediaeresis Igrave Iacute Icircumflex Idiaeresis " +
		"ETH Ntilde Ograve Oacute Ocircumflex Otilde Odiaeresis multiply Oslash Ugrave Uacute Ucircumflex Udiaeresis Yacute THORN ssharp " +
		"agrave aacute acircumflex atilde adiaeresis aring ae ccedilla egrave eacute ecircumflex ediaeresis igrave iacute icircumflex idiaeresis " +
		"eth ntilde ograve oacute ocircumflex otilde odiaeresis division oslash ugrave uacute ucircumflex udiaeresis yacute thorn ydiaeresis",
	0x20AC: "EuroSign",
	0xFE20: "ISO_Left_Tab",
	0xFF08: "BackSpace Tab Linefeed Clear",
	0xFF0D: "Return/enter",
	0xFF13: "Pause Scroll_Lock Sys_Req",
	0xFF1B: "Escape/esc",
	0xFF50: "Home Left/arrowleft Up/arrowup Right/arrowright Down/arrowdown Prior/Page_Up/pgup Next/Page_Down/pgdn End Begin",
	0xFF60: "Select Print/printscreen Execute Insert/ins",
	0xFF65: "Undo Redo Menu/contextmenu Find Cancel Help Break",
	0xFF7F: "Num_Lock KP_Space",
	0xFF8D: "KP_Enter",
	0xFF95: "KP_Home KP_Left KP_Up KP_Right KP_Down KP_Prior/KP_Page_Up KP_Next/KP_Page_Down KP_End KP_Begin KP_Insert KP_Delete",
	0xFFAA: "KP_Multiply KP_Add KP_Separator KP_Subtract KP_Decimal KP_Divide KP_0 KP_1 KP_2 KP_3 KP_4 KP_5 KP_6 KP_7 KP_8 KP_9",
	0xFFBD: "KP_Equal F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12 F13 F14 F15 F16 F17 F18 F19 F20 F21 F22 F23 F24",
	shiftL: "Shift_L/shift Shift_R Control_L/ctrl/control Control_R Caps_Lock Shift_Lock Meta_L/meta Meta_R Alt_L/alt/option Alt_R " +
		"Super_L/super/win/windows/cmd/command Super_R Hyper_L Hyper_R",
	0xFFFF:     "Delete/del",
	0x1008FF11: "XF86AudioLowerVolume XF86AudioMute XF86AudioRaiseVolume XF86AudioPlay XF86AudioStop XF86AudioPrev XF86AudioNext XF86HomePage",
	0x1008FF26: "XF86Back XF86Forward XF86Stop XF86Refresh",
}

// keysyms has each name as it is written and, for models that write PAGEDOWN, as loose writes it.
var keysyms = func() map[string]uint32 {
	all := map[string]uint32{}
	for first, run := range keyRuns {
		for i, names := range strings.Fields(run) {
			for name := range strings.SplitSeq(names, "/") {
				all[name], all[loose(name)] = first+uint32(i), first+uint32(i)
			}
		}
	}
	return all
}()

func loose(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// parseChord reads names joined by "+", the last of which may itself be "+".
func parseChord(text string) (keys chord, err error) {
	if text == "" {
		return nil, nil
	}
	if text == "+" || strings.HasSuffix(text, "++") {
		text = text[:len(text)-1] + "plus"
	}
	for name := range strings.SplitSeq(text, "+") {
		keysym, known := keysymOf(strings.TrimSpace(name))
		if !known {
			// The name is left out: it may be a password that was meant for the action type.
			return nil, badInput("text names an unknown key; use xdotool's names joined by +, such as Return, Page_Down or ctrl+l, and the action type for text")
		}
		if slices.Contains(keys, shiftL) || slices.Contains(keys, shiftR) {
			keysym = shifted(keysym)
		}
		if keys = append(keys, keysym); len(keys) > maxChord {
			return nil, badInput("text holds more than %d keys at once", maxChord)
		}
	}
	return keys, nil
}

func keysymOf(name string) (keysym uint32, known bool) {
	if r, size := utf8.DecodeRuneInString(name); size > 0 && size == len(name) {
		return keysymOfRune(r)
	}
	for _, spelling := range []string{name, loose(name)} {
		if keysym, known := keysyms[spelling]; known {
			return keysym, true
		}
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

// shifted returns what Shift makes of a US key. Sent the lower symbol, Xvnc would lift Shift to reach it.
func shifted(keysym uint32) uint32 {
	const lower, upper = "`1234567890-=[]\\;',./abcdefghijklmnopqrstuvwxyz", `~!@#$%^&*()_+{}|:"<>?ABCDEFGHIJKLMNOPQRSTUVWXYZ`
	if i := strings.IndexRune(lower, rune(keysym)); i >= 0 {
		return uint32(upper[i])
	}
	return keysym
}
