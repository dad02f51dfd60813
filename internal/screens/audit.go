package screens

import (
	"context"
	"log/slog"
	"path/filepath"
	"sync/atomic"

	"github.com/screenrelay/screenrelay/internal/audit"
	"github.com/screenrelay/screenrelay/relay"
)

// auditor feeds a screen's audit log.
type auditor struct {
	trail *audit.Trail
	log   *slog.Logger
	asker atomic.Pointer[relay.Caller] // the last to hand back over HTTP, who need not be a viewer
}

func (s *Set) newAuditor(screen string) *auditor {
	return &auditor{trail: audit.Open(filepath.Join(s.Dir.Screen(screen), "audit.jsonl"), screen), log: s.Log.With("screen", screen)}
}

func (a *auditor) note(lease relay.Lease, by *relay.Caller) {
	if asker := a.asker.Load(); asker != nil && by != nil && asker.ViewerHash == by.ViewerHash {
		by = asker
	}
	if err := a.trail.Note(lease, by); err != nil {
		a.log.Error("a change of control is missing from the audit log", "epoch", lease.Epoch, "holder", lease.Name, "err", err)
	}
}

// HandBackAs is HandBack with a name for the audit log.
func (s *Screen) HandBackAs(ctx context.Context, who relay.ViewerConfig, force bool) (relay.Lease, error) {
	s.auditor.asker.Store(&relay.Caller{Name: who.Name, ViewerHash: relay.ViewerHash(who.ID)})
	return s.HandBack(ctx, who.ID, force)
}
