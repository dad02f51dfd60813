package relay

import (
	"context"
	"image"

	"github.com/screenrelay/screenrelay/relay/internal/frame"
)

// A Snapshot is the screen at one moment. It copies no pixels until Image is called.
type Snapshot struct {
	frame *frame.Frame
	epoch uint64
}

// Size is the screen's.
func (s Snapshot) Size() image.Point { return s.frame.Size }

// Serial is equal only for snapshots of the same pixels of the same screen.
func (s Snapshot) Serial() uint64 { return s.frame.Serial }

// Image returns a copy that the caller owns.
func (s Snapshot) Image() *image.RGBA { return s.frame.Image() }

// Snapshot returns the screen as it is no earlier than the call. It fails with [ErrUnreachable], or as [Bot.Fence] does.
func (s *Screen) Snapshot(ctx context.Context) (Snapshot, error) {
	var snapshot Snapshot
	err := s.bot.Fence(func(epoch uint64) error {
		err := s.Confirm(ctx)
		snapshot = Snapshot{s.publisher.Frame(), epoch}
		return err
	})
	if err != nil {
		return Snapshot{}, err
	}
	return snapshot, nil
}

// Capture returns the pixels of a [Screen.Snapshot].
func (s *Screen) Capture(ctx context.Context) (*image.RGBA, error) {
	snapshot, err := s.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	return snapshot.Image(), nil
}

// Confirm returns once the screen's newest frame is no older than the call, or with [ErrUnreachable].
func (s *Screen) Confirm(ctx context.Context) error { return s.curtain.confirm(ctx) }
