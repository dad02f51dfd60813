package history

import (
	"cmp"
	"errors"
	"time"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/relay"
)

var controlEvents = map[relay.TransitionKind]client.EventType{
	relay.Taken: client.ControlTaken, relay.MadePrivate: client.ControlMadePrivate, relay.LockedOut: client.ControlLockedOut,
	relay.Ended: client.ControlReturned, relay.Unseen: client.ControlUnseen,
}

var errNotAnswering = errors.New("the screen is not answering")

// NoteControl adds a change of control. Calls must not overlap.
func (h *History) NoteControl(change relay.Transition) {
	if change.Kind == relay.Unseen && !h.trail.Begun() {
		return // nothing is missing from a record that has yet to begin
	}
	e := aboutTakeover(controlEvents[change.Kind], change.Takeover)
	e.Epoch, e.HeldSeconds, e.How = change.Lease.Epoch, seconds(change.Held), string(change.How)
	e.ByName, e.ByViewerHash = change.By.Name, change.By.ViewerHash
	h.audit(h.Journal.Add(e))
}

// NoteFreshness adds that the picture has become live, or has stopped being so.
func (h *History) NoteFreshness(live bool, cause error) {
	e := client.Event{Type: client.ScreenLive}
	if !live {
		e.Type, e.Cause = client.ScreenStale, cmp.Or(cause, errNotAnswering).Error()
	}
	h.Journal.Add(e)
}

// NoteStuck adds that the bot has become stuck, or has stopped being so.
func (h *History) NoteStuck(stuck bool, reason string) {
	e := client.Event{Type: client.ActivityResumed, StuckReason: reason}
	if stuck {
		e.Type = client.ActivityStuck
	}
	h.Journal.Note(e) // an action may be the cause, and must not wait for the disk
}

// NoteDesktop adds that the screen's own desktop has started or stopped.
func (h *History) NoteDesktop(running bool, cause string) {
	e := client.Event{Type: client.DesktopStopped, Cause: cause}
	if running {
		e.Type = client.DesktopStarted
	}
	h.Journal.Add(e)
}

func aboutTakeover(kind client.EventType, l relay.Lease) client.Event {
	e := client.Event{Type: kind, Epoch: l.Epoch, Name: l.Name, ViewerHash: l.ViewerHash, Reason: l.Reason, Private: l.Private, Damage: l.Damage}
	if year := l.Since.UTC().Year(); year >= 1 && year <= 9999 { // JSON holds no other, and another program's lease may
		e.Since = client.TimeOf(l.Since)
	}
	return e
}

func seconds(d time.Duration) float64 { return float64(d.Round(time.Millisecond).Milliseconds()) / 1e3 }
