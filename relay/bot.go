package relay

import (
	"context"
	"errors"
	"image"

	"github.com/screenrelay/screenrelay/relay/internal/gate"
	"github.com/screenrelay/screenrelay/relay/internal/visibility"
)

// ErrHumanHasControl is the fence's refusal.
var ErrHumanHasControl = errors.New("a human has control of the screen; try again after the hand-back")

// crossed is the refusal when a takeover began and ended during the call.
type crossed struct{}

func (crossed) Error() string {
	return "a human had control of the screen during the call, so its result was discarded; capture the screen again"
}

func (crossed) Unwrap() error { return ErrHumanHasControl }

// A Bot is a screen as the program that works on it may use it: not at all while a human holds control.
type Bot struct{ screen *Screen }

// Bot returns the bot's side of the screen.
func (s *Screen) Bot() *Bot { return &s.bot }

// State returns the state as the bot may know it, under the lease as its file has it now.
func (b *Bot) State() State {
	b.screen.control.reread()
	return b.screen.stateFor(visibility.Machine)
}

// Fence runs work only if the bot holds control, and fails with [ErrHumanHasControl] unless it held it throughout,
// whichever process may have changed the lease. The caller must then discard whatever work produced.
func (b *Bot) Fence(work func(epoch uint64) error) error {
	_, before := b.screen.control.newest()
	if before.For(visibility.Machine) == visibility.Hidden {
		return ErrHumanHasControl
	}
	err := work(before.Epoch())
	switch _, after := b.screen.control.newest(); {
	case after.For(visibility.Machine) == visibility.Hidden:
		return ErrHumanHasControl
	case after.Epoch() != before.Epoch():
		return crossed{}
	}
	return err
}

// Act sends the bot's input, and returns once the screen has handled it. It fails with [ErrStaleEpoch] unless the
// bot holds control at that epoch of the lease, which is reread before each press and each piece of a text.
// Keys and buttons stay held from one call to the next, until a call fails or control changes.
func (b *Bot) Act(ctx context.Context, epoch uint64, inputs ...Input) (err error) {
	if b.screen.control.gate == nil {
		return ErrNoLease
	}
	state, checked := b.screen.State(), make([]gate.Input, len(inputs))
	for i, in := range inputs {
		if checked[i], err = in.toGate(image.Pt(state.Width, state.Height)); err != nil {
			return err
		}
	}
	return b.screen.control.gate.Act(ctx, epoch, checked)
}

// Pointer returns where the pointer is and the buttons that the bot holds, on the terms of [Bot.Act].
// Without [Config.DialDisplay] it knows only where this relay last put the pointer.
func (b *Bot) Pointer(ctx context.Context, epoch uint64) (pointer Pointer, err error) {
	if b.screen.control.gate == nil {
		return Pointer{}, ErrNoLease
	}
	pointer.At, pointer.Buttons, err = b.screen.control.gate.BotPointer(ctx, epoch)
	return pointer, err
}

// AfterEpoch calls f in a goroutine of its own once the lease has left that epoch, unless stop is called first.
// It is where to close whatever else lets the bot act or see. Until f returns, a takeover is [Lease.Settling].
func (b *Bot) AfterEpoch(epoch uint64, f func()) (stop func()) {
	if b.screen.control.gate == nil {
		return func() {}
	}
	return b.screen.control.gate.AfterEpoch(epoch, f)
}

// ShowHelp tells the viewers why the bot wants a person, until it is called with "".
func (b *Bot) ShowHelp(reason string) { b.screen.control.showHelp(reason) }
