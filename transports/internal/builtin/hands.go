package builtin

import (
	"errors"
	"fmt"
	"image"

	"github.com/screenrelay/screenrelay/relay"
)

// The keysyms of Shift, Control, Alt and Super, in the order of their bits in an event.
var modifierKeysyms = [...]uint32{0xffe1, 0xffe3, 0xffe9, 0xffeb}

// hands turns events into input. Each event says which modifiers it was made under, and one that is
// dropped or late releases everything, so nothing stays down by mistake.
type hands struct {
	send func(epoch uint64, input relay.Input) error

	epoch     uint64
	modifiers uint8
	buttons   uint8
	heldKeys  bool // others than modifiers may be down
}

func (h *hands) perform(e event) error {
	if e.Epoch != h.epoch { // the change of control released everything
		*h = hands{send: h.send, epoch: e.Epoch}
	}
	switch e.Do {
	case "text":
		return h.send(h.epoch, relay.Text(e.Text))
	case "clipboard":
		return h.send(h.epoch, relay.Paste{Text: e.Text, HeardCopies: e.Copies})
	case "modifiers":
		return h.hold(e.Modifiers)
	case "key":
		if err := h.press(e); err != nil {
			return err
		}
		return h.send(h.epoch, relay.Key{Keysym: e.Keysym})
	case "keydown":
		h.heldKeys = true
		return h.press(e)
	case "keyup":
		return h.send(h.epoch, relay.Key{Keysym: e.Keysym})
	case "move", "release":
		return h.point(e, h.buttons&^e.buttonMask())
	case "press":
		return h.point(e, h.buttons|e.buttonMask())
	case "click":
		if err := h.point(e, h.buttons|e.buttonMask()); err != nil {
			return err
		}
		return h.point(e, h.buttons&^e.buttonMask())
	}
	return fmt.Errorf("%w: %.20q", errUnknownEvent, e.Do)
}

var errUnknownEvent = errors.New("the relay does not know this kind of event; reload the page")

func (h *hands) hold(modifiers uint8) error {
	for i, keysym := range modifierKeysyms {
		bit := uint8(1) << i
		if (modifiers^h.modifiers)&bit == 0 {
			continue
		}
		if err := h.send(h.epoch, relay.Key{Keysym: keysym, Down: modifiers&bit != 0}); err != nil {
			return err
		}
		h.modifiers ^= bit
	}
	return nil
}

func (h *hands) press(e event) error {
	if err := h.hold(e.Modifiers); err != nil {
		return err
	}
	return h.send(h.epoch, relay.Key{Keysym: e.Keysym, Down: true})
}

func (h *hands) point(e event, buttons uint8) error {
	if err := h.hold(e.Modifiers); err != nil {
		return err
	}
	h.buttons = buttons
	return h.send(h.epoch, relay.Pointer{At: image.Pt(e.X, e.Y), Buttons: buttons})
}

func (h *hands) letGo() {
	if h.modifiers|h.buttons != 0 || h.heldKeys {
		h.modifiers, h.buttons, h.heldKeys = 0, 0, false
		_ = h.send(h.epoch, relay.ReleaseAll{}) // refused only if a change of control has released them already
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
