package budget

import (
	"context"
	"time"
)

// Reserve waits for room, and counts size bytes that the caller keeps itself until Close.
func (a *Account) Reserve(ctx context.Context, size int64) error {
	a.setProgress(time.Time{})
	defer a.Progress()
	waiting, cancel := context.WithTimeoutCause(ctx, patience, errNoRoom)
	defer cancel()
	for job := (Job{Key: new(byte), Cost: size}); ; {
		if it, _ := a.take(job); it != nil {
			return nil
		}
		if err := a.awaitRoom(waiting, job); err != nil {
			return err
		}
	}
}
