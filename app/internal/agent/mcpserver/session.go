package mcpserver

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/screenrelay/screenrelay/relay/activity"
)

// maxCarrying bounds one client's pictures and files in memory: a call counts until the client has read its answer.
const maxCarrying = 4

// A session is what the tools remember of one client, so that another's capture does not stand in for its own.
type session struct {
	carrying *semaphore.Weighted
	last     atomic.Pointer[sight] // while it is nil, any capture of the screen will do
	token    *session              // over HTTP, of all who share the client's token
}

// A sight is a capture that a client has had.
type sight struct {
	epoch   uint64
	capture string
}

// blind is for a client that has had no capture. It may act only if no human has ever held control.
var blind = &sight{capture: "none"}

func newSession() *session { return &session{carrying: semaphore.NewWeighted(maxCarrying)} }

func (s *session) saw(seen *sight) {
	for ; s != nil; s = s.token {
		s.last.Store(seen)
	}
}

// epoch is the one that the client's actions name.
func (s *session) epoch() *uint64 {
	if seen := s.last.Load(); seen != nil {
		return &seen.epoch
	}
	return nil
}

// captureNamed makes "last" the client's own last capture.
func (s *session) captureNamed(id string) string {
	if seen := s.last.Load(); seen != nil && id == activity.LastCapture {
		return seen.capture
	}
	return id
}

// carry counts a call among the client's maxCarrying until ctx ends, as the SDK's does once the answer is written.
func (s *session) carry(ctx context.Context) error {
	if err := s.carrying.Acquire(ctx, 1); err != nil {
		return context.Cause(ctx)
	}
	context.AfterFunc(ctx, func() { s.carrying.Release(1) })
	return nil
}
