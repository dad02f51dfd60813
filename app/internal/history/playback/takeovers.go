package playback

import (
	"io/fs"
	"os"
	"slices"
	"sync"

	"github.com/screenrelay/screenrelay/app/internal/history/audit"
	"github.com/screenrelay/screenrelay/app/internal/history/journal"
	"github.com/screenrelay/screenrelay/client"
)

// maxUnnoticed is how long before it was logged a takeover may have begun. Another program's lease can claim any time,
// but no recorder ran through one that went unnoticed for longer.
const maxUnnoticed = 5 * second

// takeovers knows when people held control. It asks both the audit log and the journal, since either may have
// lost what the other has: the first to rotation, the second to its limits.
type takeovers struct {
	auditPath string
	journal   *journal.Journal

	mu        sync.Mutex
	auditInfo fs.FileInfo
	audited   []controlChange
	seq       uint64
	journaled []controlChange
	all       spans
}

type controlChange struct {
	at, since instant
	held      bool // by a person, afterwards
}

func appendChange(changes []controlChange, e client.Event) []controlChange {
	change := controlChange{at: instantOf(e.Time.Time), since: instantOf(e.Time.Time)}
	switch e.Type {
	case client.ControlTaken, client.ControlMadePrivate, client.ControlLockedOut:
		change.held = true
	case client.ControlReturned, client.ControlUnseen:
	default:
		return changes
	}
	if !e.Since.IsZero() {
		change.since = min(change.at, instantOf(e.Since.Time))
	}
	return append(changes, change)
}

// spans returns them all. One that goes on ends never.
func (t *takeovers) spans() (spans, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	known := len(t.journaled)
	for e, err := range t.journal.After(t.seq) {
		if err != nil {
			return nil, err
		}
		t.seq, t.journaled = e.Seq, appendChange(t.journaled, e)
	}
	reread, err := t.readAudit()
	if reread || len(t.journaled) > known {
		t.all = t.merged()
	}
	return t.all, err
}

func (t *takeovers) readAudit() (reread bool, err error) {
	info, _ := os.Stat(t.auditPath) // Read tells what is wrong
	if info != nil && t.auditInfo != nil && info.Size() == t.auditInfo.Size() && os.SameFile(info, t.auditInfo) {
		return false, nil
	}
	events, err := audit.Read(t.auditPath)
	if err != nil {
		return false, err
	}
	t.auditInfo, t.audited = info, nil
	for _, e := range events {
		t.audited = appendChange(t.audited, e)
	}
	return true, nil
}

// merged lets either log end a takeover that the other leaves open.
func (t *takeovers) merged() spans {
	logs := [2][]controlChange{t.audited, t.journaled}
	var all spans
	for i, log := range logs {
		ended, open := pair(log)
		if other := logs[1-i]; open != nil {
			if next := slices.IndexFunc(other, func(c controlChange) bool {
				return !c.held && c.at > open.Start+maxUnnoticed || !c.held && c.since == open.Start
			}); next >= 0 {
				open.End = other[next].at + 1
			}
			ended = append(ended, *open)
		}
		all = union(all, ended)
	}
	return all
}

// pair goes by the order of the log, in which times may go back with the clock.
func pair(log []controlChange) (ended spans, open *span) {
	for i, change := range log {
		switch {
		case change.held && open == nil:
			open = &span{max(change.since, change.at-maxUnnoticed), never}
		case !change.held && open != nil:
			ended, open = append(ended, span{open.Start, change.at + 1}), nil
		case !change.held && i == 0 && change.since < change.at: // its beginning has been rotated away
			ended = append(ended, span{change.since, change.at + 1})
		}
	}
	return ended, open
}
