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
	each      []takeover
	all       spans
}

// A takeover that goes on ends never.
type takeover struct {
	span
	holder
}

type holder struct{ name, reason, damage string }

type controlChange struct {
	at, since instant
	held      bool // by a person, afterwards
	holder    holder
}

var controlTypes = []client.EventType{client.ControlTaken, client.ControlMadePrivate, client.ControlLockedOut, client.ControlReturned, client.ControlUnseen}

func changeOf(e client.Event) controlChange {
	at := instantOf(e.Time.Time)
	change := controlChange{at, at, e.Type != client.ControlReturned && e.Type != client.ControlUnseen, holder{e.Name, e.Reason, e.Damage}}
	if !e.Since.IsZero() {
		change.since = min(at, instantOf(e.Since.Time))
	}
	return change
}

// list returns each takeover, and the time that they cover together.
func (t *takeovers) list() ([]takeover, spans, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	changed, err := t.readAudit()
	if through := t.journal.Last(); through > t.seq && err == nil {
		for e, failure := range t.journal.Find(journal.Query{After: t.seq, Before: through + 1, Types: controlTypes}) {
			if err = failure; err == nil {
				t.seq, t.journaled, changed = e.Seq, append(t.journaled, changeOf(e)), true
			}
		}
		if err == nil {
			t.seq = through
		}
	}
	if changed {
		t.each = t.merged()
		var all spans
		for _, one := range t.each {
			all = append(all, one.span)
		}
		t.all = union(all)
	}
	return t.each, t.all, err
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
		t.audited = append(t.audited, changeOf(e))
	}
	return true, nil
}

// merged reads the two logs as one, so that either can supply a line that the other has lost. Each keeps its own order, in which
// times may go back with the clock.
func (t *takeovers) merged() (all []takeover) {
	open := false
	for i, change := range interleave(t.audited, t.journaled) {
		switch {
		case change.held && !open:
			all = append(all, takeover{span{max(change.since, change.at-maxUnnoticed), never}, change.holder})
		case change.held && change.holder != all[len(all)-1].holder: // the end of the one before is lost
			all[len(all)-1].End = change.at
			all = append(all, takeover{span{change.at, never}, change.holder})
		case !change.held && open:
			all[len(all)-1].End = change.at + 1
		case i == 0 && change.since < change.at: // its beginning has been rotated away
			all = append(all, takeover{span{change.since, change.at + 1}, change.holder})
		}
		open = change.held
	}
	return all
}

func interleave(a, b []controlChange) (both []controlChange) {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] == b[0]:
			both, a, b = append(both, a[0]), a[1:], b[1:]
		case a[0].at <= b[0].at:
			both, a = append(both, a[0]), a[1:]
		default:
			both, b = append(both, b[0]), b[1:]
		}
	}
	return slices.Concat(both, a, b)
}
