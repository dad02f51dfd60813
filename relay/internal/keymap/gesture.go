package keymap

import (
	"slices"
	"strings"
)

// A Gesture is what a key press means to most applications.
type Gesture uint8

const (
	Modifying Gesture = iota // a modifier, or no key at all
	Typing                   // a character
	Editing                  // a key or chord that moves, selects or deletes, and leaves the focus alone
	Copying
	Pasting
	Entering
	Tabbing
	Shortcut // any other chord, or a function key
)

// Gesture returns the meaning of the strokes that Press or Type has just returned, going by their last key.
func (k *Keyboard) Gesture(strokes []Stroke) Gesture {
	var keysym uint32
	shift, command, control := k.holds(isShift), k.holds(isCommand), !k.holds(isAltOrSuper)
	for _, s := range strokes {
		if s.Types() {
			keysym = withCase(s.Keysym, false)
		} else if s.IsModifier() && !s.Down {
			shift, command = false, false // they are lifted for text
		}
	}
	control = control && command
	controlWith := func(letters string) bool {
		return control && isLetter(keysym) && strings.ContainsRune(letters, rune(keysym))
	}
	switch {
	case keysym == 0:
		return Modifying
	case controlWith("cx"), control && keysym == insert, shift && !command && keysym == deleteKey:
		return Copying
	case controlWith("v"), shift && !command && keysym == insert:
		return Pasting
	case controlWith("azy") && !shift, control && slices.Contains(caretKeys, keysym):
		return Editing
	case command, keysym >= f1 && keysym <= f35, keysym == menu:
		return Shortcut
	case keysym == tab, keysym == leftTab:
		return Tabbing
	case keysym == enter, keysym == keypadEnter:
		return Entering
	case isCharacter(keysym), Foreign(keysym):
		return Typing
	}
	return Editing
}

// HoldsShift reports whether a click would extend a selection.
func (k *Keyboard) HoldsShift() bool { return k.holds(isShift) }

// caretKeys are BackSpace, Delete, Home, the arrows and End.
var caretKeys = []uint32{backSpace, deleteKey, 0xFF50, 0xFF51, 0xFF52, 0xFF53, 0xFF54, 0xFF57}

func isAltOrSuper(keysym uint32) bool { return keysym >= metaL && keysym <= hyperR }

// EndsSwitching reports whether s lifts Alt or Super, which is when a window switcher moves the focus.
func (s Stroke) EndsSwitching() bool { return !s.Down && isAltOrSuper(s.Keysym) }

func (s Stroke) IsTab() bool { return s.Keysym == tab || s.Keysym == leftTab }
