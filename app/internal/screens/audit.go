package screens

import (
	"log/slog"
	"path/filepath"

	"github.com/screenrelay/screenrelay/app/internal/history/audit"
	"github.com/screenrelay/screenrelay/relay"
)

// followControl has the screen's transitions written to its audit log, and told to its help desk.
func (s *Set) followControl(settings *relay.Config, help *helpDesk, log *slog.Logger) {
	trail := audit.Open(filepath.Join(s.Dir.Screen(settings.Name), "audit.jsonl"), settings.Name)
	settings.LastLease = trail.LastLease()
	settings.OnTransition = func(change relay.Transition) {
		if err := trail.Note(change); err != nil {
			log.Error("a change of control is missing from the audit log", "epoch", change.Lease.Epoch, "holder", change.Takeover.Name, "err", err)
		}
		help.follow(change)
	}
}
