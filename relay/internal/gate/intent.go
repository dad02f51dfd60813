package gate

import (
	"image"
	"time"

	"github.com/screenrelay/screenrelay/relay/internal/keymap"
)

const (
	leftButton, rightButton = 1, 4

	// gestureLife is how long after a gesture the screen may send the text that it selected or copied.
	gestureLife = 3 * time.Second
	// A second press within this time and distance makes a double click; a greater distance makes a drag.
	doubleClickTime = 500 * time.Millisecond
	clickSlack      = 3
)

// intent is what the holder's latest gestures say about the clipboard. RFB sends selected and copied text alike,
// so without the display nothing else tells them apart.
type intent struct {
	mayHaveCopied time.Time // the last copy, or press that copies or opens a menu
	mayHavePasted time.Time // the last press that pastes, or may choose Paste in a menu
	selected      time.Time // the last gesture that may select, unless one that may copy has followed
	copied        time.Time // the last chord that copies, until its text has come

	pressedAt image.Point
	pressed   time.Time
	selecting bool // the left button's last press began a selection
}

func (i *intent) noteKey(gesture keymap.Gesture, now time.Time) {
	switch gesture {
	case keymap.Pasting:
		i.mayHavePasted = now
	case keymap.Copying:
		i.mayHaveCopied, i.selected, i.copied = now, time.Time{}, now
	case keymap.Entering: // as on a menu's Copy
		i.selected = time.Time{}
	case keymap.Editing, keymap.Tabbing, keymap.Shortcut:
		i.selected = now
	case keymap.Modifying, keymap.Typing:
	}
}

func (i *intent) notePointer(at image.Point, before, after uint8, shift bool, now time.Time) {
	pressed := after &^ before
	if pressed&rightButton != 0 {
		i.mayHaveCopied = now
	}
	if (before^after)&^wheel != 0 {
		i.mayHavePasted = now
	}
	moved := at.Sub(i.pressedAt)
	near := max(moved.X, -moved.X, moved.Y, -moved.Y) <= clickSlack
	switch {
	case pressed&leftButton != 0:
		i.selecting = shift || near && now.Sub(i.pressed) < doubleClickTime
		i.pressedAt, i.pressed, i.selected = at, now, time.Time{}
	case before&leftButton != 0:
		i.selecting = i.selecting || !near
	default:
		return
	}
	if i.selecting {
		i.selected = now
	}
}

// explainsCopy reports whether text that the screen has just sent was copied, rather than selected.
func (i *intent) explainsCopy(now time.Time) bool {
	awaited := now.Sub(i.copied) < gestureLife
	i.copied = time.Time{}
	return awaited || now.Sub(i.selected) > gestureLife
}
