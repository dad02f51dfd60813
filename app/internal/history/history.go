// Package history keeps what has happened on a screen: its journal, the audit log of its takeovers, and its recordings.
package history

import (
	"log/slog"
	"path/filepath"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/history/audit"
	"github.com/screenrelay/screenrelay/app/internal/history/journal"
	"github.com/screenrelay/screenrelay/app/internal/history/playback"
	"github.com/screenrelay/screenrelay/app/internal/history/recording"
	"github.com/screenrelay/screenrelay/app/internal/series"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/relay"
)

// A History is one screen's.
type History struct {
	Journal *journal.Journal

	dir      string
	log      *slog.Logger
	trail    *audit.Trail
	playback *playback.Library
}

// Open continues the history in a screen's directory.
func Open(dir, screen string, log *slog.Logger) *History {
	h := &History{Journal: journal.Open(dir, screen, log), dir: dir, log: log, trail: audit.Open(filepath.Join(dir, "audit.jsonl"))}
	h.playback = playback.Open(h.Recordings(), filepath.Join(dir, "audit.jsonl"), h.Journal, log)
	for _, e := range h.Journal.Recent() {
		// A crash may have come between the two writes. An empty log has been rotated, and wants nothing again.
		if h.trail.Begun() && h.trail.Lacks(e) {
			h.audit(e)
		}
	}
	h.endStuckSpell()
	return h
}

// Close is for when nothing more can happen on the screen.
func (h *History) Close() {
	h.endStuckSpell()
	h.Journal.Close()
}

func (h *History) audit(e client.Event) {
	if err := h.trail.Copy(e); err != nil {
		h.log.Error("a change of control is missing from the audit log", "epoch", e.Epoch, "holder", e.Name, "err", err)
	}
}

// LastLease is the lease at which the history ends.
func (h *History) LastLease() relay.Lease { return h.trail.LastLease() }

// Recordings returns the folder of the screen's Archive, whether or not that runs.
func (h *History) Recordings() recording.Folder {
	return recording.Folder(filepath.Join(h.dir, "recordings"))
}

// Playback returns what finds any moment in the recordings.
func (h *History) Playback() *playback.Library { return h.playback }

// Archive returns the screen's recordings, which grow while their Run does.
func (h *History) Archive(settings config.Recording, metrics series.Set) *recording.Archive {
	archive := &recording.Archive{Dir: string(h.Recordings()), Limit: settings.Limit, Rate: settings.FPS, Log: h.log}
	metrics.Gauge("recording_bytes", "The size of the screen's recordings.", archive.Bytes)
	metrics.Flag("recording_failed", "1 while an error, such as a full disk, has stopped the recording.", archive.Failed)
	return archive
}
