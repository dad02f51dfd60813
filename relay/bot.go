package relay

import (
	"context"
	"image"

	"github.com/screenrelay/screenrelay/relay/internal/gate"
)

// Act sends the bot's input, and returns once the screen has handled it. It fails with [ErrStaleEpoch] unless the
// bot holds control at that epoch of the lease, which is reread before each press and each piece of a text.
// Keys and buttons stay held from one call to the next, until a call fails or control changes.
func (s *Screen) Act(ctx context.Context, epoch uint64, inputs ...Input) (err error) {
	if s.control.gate == nil {
		return ErrNoLease
	}
	state, checked := s.State(), make([]gate.Input, len(inputs))
	for i, in := range inputs {
		if checked[i], err = in.toGate(image.Pt(state.Width, state.Height)); err != nil {
			return err
		}
	}
	return s.control.gate.Act(ctx, epoch, checked)
}

// BotPointer returns where the pointer is and the buttons that the bot holds, on the terms of [Screen.Act].
// Without [Config.DialDisplay] it knows only where this relay last put the pointer.
func (s *Screen) BotPointer(ctx context.Context, epoch uint64) (pointer Pointer, err error) {
	if s.control.gate == nil {
		return Pointer{}, ErrNoLease
	}
	pointer.At, pointer.Buttons, err = s.control.gate.BotPointer(ctx, epoch)
	return pointer, err
}

// AfterEpoch calls f in a goroutine of its own once the lease has left that epoch, unless stop is called first.
// It is where to close whatever else lets the bot act or see. Until f returns, a takeover is [Lease.Settling].
func (s *Screen) AfterEpoch(epoch uint64, f func()) (stop func()) {
	if s.control.gate == nil {
		return func() {}
	}
	return s.control.gate.AfterEpoch(epoch, f)
}

// ShowHelp tells the viewers why the bot wants a person, until it is called with "".
func (s *Screen) ShowHelp(reason string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.state.Help = reason
	s.announceLocked()
}
