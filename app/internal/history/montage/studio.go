package montage

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"golang.org/x/sync/semaphore"
)

// patience is how long a call waits for room. A page that scrubs frees its last call's within a round trip.
const patience = 3 * time.Second

// ErrBusy is why a call got no room.
var ErrBusy = errors.New("the relay is busy with recordings")

// turns leaves half of the processors to live screens, however many replays and videos are being made.
var turns = semaphore.NewWeighted(int64(max(1, runtime.GOMAXPROCS(0)/2)))

// InTurn runs a short piece of work on recordings, which must wait for no client. Turns are served in order.
func InTurn(ctx context.Context, work func() error) error {
	if turns.Acquire(ctx, 1) != nil {
		return context.Cause(ctx)
	}
	defer turns.Release(1)
	return work()
}

// A Studio bounds how many of something are made at once, since each holds several pictures and their caches.
type Studio struct {
	room *semaphore.Weighted
	full error
}

// NewStudio returns one with room for some number of things, which its refusal names.
func NewStudio(room int64, things string) *Studio {
	return &Studio{semaphore.NewWeighted(room), fmt.Errorf("%w: it makes %d %s at once; try again shortly", ErrBusy, room, things)}
}

// Enter waits a little for room.
func (s *Studio) Enter(ctx context.Context) (leave func(), err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, s.full)
	defer cancel()
	if s.room.Acquire(ctx, 1) != nil {
		return nil, context.Cause(ctx)
	}
	return func() { s.room.Release(1) }, nil
}
