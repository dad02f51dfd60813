// Package audit writes down who took over a screen, when, why, and how it ended, as JSON lines.
package audit

import (
	"time"

	"github.com/screenrelay/screenrelay/relay"
)

var events = map[relay.TransitionKind]string{
	relay.Taken: "takeover", relay.MadePrivate: "made_private", relay.LockedOut: "lockout", relay.Ended: "end", relay.Unseen: "unseen",
}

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

// Open continues the log at path, which need not exist.
func Open(path, screen string) *Trail {
	return &Trail{path: path, screen: screen, last: lastEntry(path)}
}

// LastLease is the lease that the log's last line leaves standing. Given it, a relay that restarts repeats nothing,
// and tells what changed while none ran.
func (t *Trail) LastLease() relay.Lease {
	e := t.last
	if e.Event == "" || e.Event == events[relay.Ended] || e.Event == events[relay.Unseen] {
		return relay.Lease{Epoch: e.Epoch}
	}
	return relay.Lease{
		Human: true, Epoch: e.Epoch, Name: e.Name, ViewerHash: e.ViewerHash, Reason: e.Reason, Private: e.Private, Since: e.Since, Damage: e.Damage,
	}
}

// Note logs a transition.
func (t *Trail) Note(change relay.Transition) error {
	if change.Kind == relay.Unseen && t.last.Event == "" {
		return nil // nothing is missing from a log that has yet to begin
	}
	l := change.Takeover
	t.last = entry{
		Time: stamp(time.Now()), Screen: t.screen, Event: events[change.Kind], Epoch: change.Lease.Epoch,
		tenure:  tenure{Name: clip(l.Name), ViewerHash: l.ViewerHash, Reason: clip(l.Reason), Private: l.Private, Since: stamp(l.Since), Damage: clip(l.Damage)},
		Seconds: float64(change.Held.Round(time.Millisecond).Milliseconds()) / 1e3, How: string(change.How),
		ByName: clip(change.By.Name), ByHash: change.By.ViewerHash,
	}
	return appendEntries(t.path, []entry{t.last})
}

// stamp drops a time that JSON cannot hold, as another program's lease may have.
func stamp(t time.Time) time.Time {
	if t = t.UTC().Round(time.Millisecond); t.Year() < 1 || t.Year() > 9999 {
		return time.Time{}
	}
	return t
}
