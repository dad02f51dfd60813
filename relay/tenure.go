package relay

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/screenrelay/screenrelay/relay/internal/lease"
)

// A Caller is whoever called [Screen.HandBack].
type Caller struct {
	ViewerHash string
	Name       string // empty unless it is among the viewers
}

// tenure keeps the books of a screen's changes of control.
type tenure struct {
	asker atomic.Pointer[Caller] // whose hand-back is under way

	// Guarded by the screen's mu.
	lease                        lease.Lease
	notedAt                      time.Time
	held                         time.Duration // by humans, up to notedAt
	takeovers, handbacks, forced uint64
}

// beginHandBack lets noteLocked tell whose doing the change is, whichever goroutine reads the file first.
func (s *Screen) beginHandBack(viewerID string) (end func()) {
	t, caller := &s.tenure, Caller{ViewerHash: ViewerHash(viewerID)}
	s.mu.Lock()
	if i := slices.IndexFunc(s.visitors, func(v visitor) bool { return v.id == viewerID }); i >= 0 {
		caller.Name = s.visitors[i].name
	}
	s.mu.Unlock()
	t.asker.Store(&caller)
	return func() { t.asker.Store(nil) }
}

func (t *tenure) noteLocked(next lease.Lease, now time.Time) (handedBackBy *Caller) {
	before := t.lease
	t.held, t.notedAt, t.lease = t.heldLocked(now), now, next
	switch asker := t.asker.Load(); {
	case next.ViewerID != "" && next.ViewerID != before.ViewerID:
		t.takeovers++
	case next.Human || !before.Human:
	case asker == nil:
		t.handbacks++
	case before.ViewerID != "" && asker.ViewerHash == ViewerHash(before.ViewerID):
		t.handbacks++
		return asker
	default:
		t.forced++
		return asker
	}
	return nil
}

func (t *tenure) heldLocked(now time.Time) time.Duration {
	if t.lease.Human {
		return t.held + now.Sub(t.notedAt)
	}
	return t.held
}

func (s *Screen) addTenure(stats *Stats) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := &s.tenure
	stats.LeaseChanges = map[string]uint64{"takeover": t.takeovers, "handback": t.handbacks, "forced_handback": t.forced}
	stats.Edge = s.config.Edge
	stats.HumanTime = t.heldLocked(time.Now())
	stats.HolderConnected = slices.ContainsFunc(s.visitors, func(v visitor) bool { return t.lease.HeldBy(v.id) })
}
