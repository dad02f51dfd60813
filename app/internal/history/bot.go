package history

import (
	"slices"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/history/deeds"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/relay"
)

// Deeds returns the book in which the doings of the screen's bot are noted.
func (h *History) Deeds(settings config.History, screen *relay.Screen) *deeds.Book {
	return deeds.New(deeds.Options{Add: h.Journal.Note, Lease: screen.Lease, KeepText: settings.Text})
}

// endStuckSpell is for when a relay stops or starts. The next one knows of no spell, so nothing else would end it.
func (h *History) endStuckSpell() {
	for _, e := range slices.Backward(h.Journal.Recent()) {
		if e.Type == client.ActivityStuck {
			h.Journal.Add(client.Event{Type: client.ActivityResumed, StuckReason: e.StuckReason})
		}
		if e.Type == client.ActivityStuck || e.Type == client.ActivityResumed {
			return
		}
	}
}
