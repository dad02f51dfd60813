package keymap

import "strings"

// UnderShift returns the upper symbol of the US key that has keysym, if Shift is held. It is for a sender that names
// keys and not what they type: sent the lower symbol, Xvnc would lift Shift to reach it.
func (k *Keyboard) UnderShift(keysym uint32) uint32 {
	for _, row := range usRows {
		if i := strings.IndexRune(row.plain, rune(keysym)); i >= 0 && k.HoldsShift() && unshifted(keysym) == keysym { // "<" is on two keys
			return uint32(row.shifted[i])
		}
	}
	return keysym
}
