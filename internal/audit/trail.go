// Package audit writes down who took over a screen, when, why, and how it ended, as JSON lines.
package audit

import (
	"time"

	"github.com/screenrelay/screenrelay/relay"
)

const (
	eventTakeover = "takeover"
	eventPrivate  = "made_private"
	eventLockout  = "lockout"
	eventEnd      = "end"
	eventUnseen   = "unseen"
)

// entry is one line. docs/recordings.md describes it.
type entry struct {
	Time   time.Time `json:"time"`
	Screen string    `json:"screen"`
	Event  string    `json:"event"`
	Epoch  uint64    `json:"epoch"`
	tenure

	Seconds float64 `json:"held_seconds,omitempty"`
	How     string  `json:"how,omitempty"`
	ByName  string  `json:"by_name,omitempty"`
	ByHash  string  `json:"by_viewer_hash,omitempty"`
}

// tenure is one stretch in which the bot is locked out. Every line about it repeats it, so that each can be read alone.
type tenure struct {
	Name       string    `json:"name,omitempty"`
	ViewerHash string    `json:"viewer_hash,omitempty"`
	Reason     string    `json:"reason,omitempty"`
	Private    bool      `json:"private,omitempty"`
	Since      time.Time `json:"since,omitzero"`
	Damage     string    `json:"damage,omitempty"`
}

// A Trail is one screen's log. It is not safe for concurrent use.
type Trail struct {
	path, screen string
	last         entry
}

// Open continues the log at path, which need not exist. So a restart repeats nothing, and what changed
// while no relay ran is noted with the first lease.
func Open(path, screen string) *Trail {
	return &Trail{path: path, screen: screen, last: lastEntry(path)}
}

// Note logs what a new lease means. by is nil unless it is a hand-back that this relay made.
func (t *Trail) Note(lease relay.Lease, by *relay.Caller) error {
	now := time.Now()
	var entries []entry
	add := func(e entry) {
		e.Time, e.Screen, e.Epoch = stamp(now), t.screen, lease.Epoch
		entries, t.last = append(entries, e), e
	}
	open, isOpen := t.last.tenure, t.last.Event != "" && t.last.Event != eventEnd && t.last.Event != eventUnseen
	next := tenureOf(lease)
	if isOpen && lease.Human && next.ViewerHash == open.ViewerHash && next.Damage == open.Damage && (next.Since.IsZero() || next.Since.Equal(open.Since)) {
		if next.Private && !open.Private {
			add(entry{Event: eventPrivate, tenure: next})
		}
		return appendEntries(t.path, entries)
	}
	if isOpen {
		add(ending(open, lease, by, now))
	} else if t.last.Event != "" && !lease.Human && lease.Epoch > t.last.Epoch+1 {
		add(entry{Event: eventUnseen})
	}
	if next.Since.IsZero() {
		next.Since = stamp(now)
	}
	if lease.Damage != "" {
		add(entry{Event: eventLockout, tenure: next})
	} else if lease.Human {
		add(entry{Event: eventTakeover, tenure: next})
	}
	return appendEntries(t.path, entries)
}

func tenureOf(l relay.Lease) tenure {
	return tenure{Name: clip(l.Name), ViewerHash: l.ViewerHash, Reason: clip(l.Reason), Private: l.Private, Since: stamp(l.Since), Damage: clip(l.Damage)}
}

func ending(open tenure, lease relay.Lease, by *relay.Caller, now time.Time) entry {
	ended := now
	if lease.Since.After(open.Since) && lease.Since.Before(now) {
		ended = lease.Since // it may have been while no relay ran
	}
	e := entry{Event: eventEnd, tenure: open, Seconds: float64(max(0, ended.Sub(open.Since).Milliseconds())) / 1e3}
	switch {
	case lease.Damage != "":
		e.How = "lease_damaged"
	case lease.Human && lease.ViewerHash != open.ViewerHash:
		e.How, e.ByName, e.ByHash = "displaced", clip(lease.Name), lease.ViewerHash
	case by == nil:
		e.How = "external"
	case by.ViewerHash == "": // no viewer asked
		e.How = "desktop_stopped"
	case by.ViewerHash == open.ViewerHash:
		e.How = "handed_back"
	default:
		e.How, e.ByName, e.ByHash = "forced", by.Name, by.ViewerHash
	}
	return e
}

// stamp drops a time that JSON cannot hold, as another program's lease may have.
func stamp(t time.Time) time.Time {
	if t = t.UTC().Round(time.Millisecond); t.Year() < 1 || t.Year() > 9999 {
		return time.Time{}
	}
	return t
}
