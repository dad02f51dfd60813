package builtin

import (
	"errors"
	"fmt"
	"image"

	"github.com/screenrelay/screenrelay/relay"
)

// The keysyms of Shift, Control, Alt and Super, in the order of their bits in an event.
var modifierKeysyms = [...]uint32{0xffe1, 0xffe3, 0xffe9, 0xffeb}

// inputState turns events into input. Each event says which modifiers it was made under, and one that is dropped or late
// releases everything, so nothing stays down by mistake.
type inputState struct {
	send func(epoch uint64, input relay.Input) error

	epoch     uint64
	modifiers uint8
	buttons   uint8
	heldKeys  bool // others than modifiers may be down
}

func (s *inputState) perform(e event) error {
	if e.Epoch != s.epoch { // the change of control released everything
		*s = inputState{send: s.send, epoch: e.Epoch}
	}
	switch e.Do {
	case "text":
		return s.send(s.epoch, relay.Text(e.Text))
	case "clipboard":
		return s.send(s.epoch, relay.Paste{Text: e.Text, HeardCopies: e.Copies})
	case "modifiers":
		return s.hold(e.Modifiers)
	case "key":
		if err := s.press(e); err != nil {
			return err
		}
		return s.send(s.epoch, relay.Key{Keysym: e.Keysym})
	case "keydown":
		s.heldKeys = true
		return s.press(e)
	case "keyup":
		return s.send(s.epoch, relay.Key{Keysym: e.Keysym})
	case "move", "release":
		return s.point(e, s.buttons&^e.buttonMask())
	case "press":
		return s.point(e, s.buttons|e.buttonMask())
	case "click":
		if err := s.point(e, s.buttons|e.buttonMask()); err != nil {
			return err
		}
		return s.point(e, s.buttons&^e.buttonMask())
	}
	return fmt.Errorf("%w: %.20q", errUnknownEvent, e.Do)
}

var errUnknownEvent = errors.New("the relay does not know this kind of event; reload the page")

func (s *inputState) hold(modifiers uint8) error {
	for i, keysym := range modifierKeysyms {
		bit := uint8(1) << i
		if (modifiers^s.modifiers)&bit == 0 {
			continue
		}
		if err := s.send(s.epoch, relay.Key{Keysym: keysym, Down: modifiers&bit != 0}); err != nil {
			return err
		}
		s.modifiers ^= bit
	}
	return nil
}

func (s *inputState) press(e event) error {
	if err := s.hold(e.Modifiers); err != nil {
		return err
	}
	return s.send(s.epoch, relay.Key{Keysym: e.Keysym, Down: true})
}

func (s *inputState) point(e event, buttons uint8) error {
	if err := s.hold(e.Modifiers); err != nil {
		return err
	}
	s.buttons = buttons
	return s.send(s.epoch, relay.Pointer{At: image.Pt(e.X, e.Y), Buttons: buttons})
}

func (s *inputState) letGo() {
	if s.modifiers|s.buttons != 0 || s.heldKeys {
		s.modifiers, s.buttons, s.heldKeys = 0, 0, false
		_ = s.send(s.epoch, relay.ReleaseAll{}) // refused only if a change of control has released them already
	}
}

func (e event) buttonMask() uint8 {
	if e.Do == "move" {
		return 0
	}
	return 1 << e.Button
}

// isPress reports whether the person must be told when the event is lost.
func (e event) isPress() bool {
	return e.Do != "move" && e.Do != "release" && e.Do != "modifiers" && e.Do != "keyup"
}
