package token

import (
	"context"
	"errors"
	"maps"
	"os"
	"sync"
	"time"

	"github.com/screenrelay/screenrelay/internal/wait"
)

const (
	pollEvery = 250 * time.Millisecond
	// timeGrain is the coarsest step of a file system's clock. Within it, a second change may leave a folder's time as it is.
	timeGrain = 2 * time.Second
)

// uses are the calls and connections under way.
type uses struct {
	mu  sync.Mutex
	all map[*Grant]context.CancelCauseFunc
}

func (u *uses) add(g *Grant, end context.CancelCauseFunc) (remove func()) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.all[g] = end
	return func() {
		u.mu.Lock()
		defer u.mu.Unlock()
		delete(u.all, g)
	}
}

func (u *uses) snapshot() map[*Grant]context.CancelCauseFunc {
	u.mu.Lock()
	defer u.mu.Unlock()
	return maps.Clone(u.all)
}

// While returns a context that ends when a verified grant does, with a cause for which Ended is true. It costs no goroutine.
func (a *Authority) While(parent context.Context, g Grant) (context.Context, context.CancelFunc) {
	unexpired, cancel := context.WithDeadlineCause(parent, g.Expires, ErrExpired)
	ctx, end := context.WithCancelCause(unexpired)
	remove := a.uses.add(&g, end)
	if err := a.Recheck(g); Ended(err) { // only now, so that no void can fall between
		end(err)
	}
	return ctx, func() { remove(); cancel() }
}

// Ended reports whether err says that a token that was good is so no longer.
func Ended(err error) bool {
	return errors.Is(err, ErrExpired) || errors.Is(err, ErrVoid) || errors.Is(err, ErrRevoked) || errors.Is(err, ErrUnlisted)
}

// endVoided ends the uses of grants that are void. It reports whether it could judge them all.
func (a *Authority) endVoided() (judged bool) {
	uses := a.uses.snapshot() // before the key, which is then no older than theirs
	key, err := a.dir.Key()
	if err != nil {
		return false // an unreadable key is no rotation, and Verify reports it
	}
	judged = true
	for g, end := range uses {
		if err := a.standing(*g, key); Ended(err) {
			end(err)
		} else if err != nil {
			judged = false
		}
	}
	return judged
}

// Watch makes While react to what other processes void. It returns when ctx ends.
func (a *Authority) Watch(ctx context.Context) {
	type version struct {
		key     string
		changed time.Time // of the store; zero if there is none
	}
	var settled version // under which all uses were judged, and that no change can leave as it is
	for range wait.Every(ctx, pollEvery) {
		var now version
		now.key, _ = a.dir.Key() // endVoided meets the same error
		if folder, err := os.Stat(a.store.path); err == nil {
			now.changed = folder.ModTime()
		}
		if old := time.Since(now.changed) > timeGrain; now != settled && a.endVoided() && old {
			settled = now
		}
	}
}
