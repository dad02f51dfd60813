package client

import (
	"context"
	"net/http"
	"strings"
	"time"
)

// An EventType says what an entry of the journal is about. docs/history.md lists the fields of each.
type EventType string

// The types of event.
const (
	ControlTaken       EventType = "control.taken"
	ControlMadePrivate EventType = "control.made_private"
	ControlLockedOut   EventType = "control.locked_out"
	ControlReturned    EventType = "control.returned"
	ControlUnseen      EventType = "control.unseen"
	ControlUnattended  EventType = "control.unattended"
	HelpRequested      EventType = "help.requested"
	HelpRenewed        EventType = "help.renewed"
	HelpEnded          EventType = "help.ended"
	ActionDone         EventType = "action"
	Navigation         EventType = "navigation"
	Download           EventType = "download"
	ActivityStuck      EventType = "activity.stuck"
	ActivityResumed    EventType = "activity.resumed"
	ScreenCreated      EventType = "screen.created"
	ScreenDeleted      EventType = "screen.deleted"
	ScreenStale        EventType = "screen.stale"
	ScreenLive         EventType = "screen.live"
	DesktopStarted     EventType = "desktop.started"
	DesktopStopped     EventType = "desktop.stopped"
)

// EventTypes returns all types of event.
func EventTypes() []EventType {
	return []EventType{
		ControlTaken, ControlMadePrivate, ControlLockedOut, ControlReturned, ControlUnseen, ControlUnattended,
		HelpRequested, HelpRenewed, HelpEnded, ActionDone, Navigation, Download, ActivityStuck, ActivityResumed,
		ScreenCreated, ScreenDeleted, ScreenStale, ScreenLive, DesktopStarted, DesktopStopped,
	}
}

// An Event is one entry of a screen's journal.
type Event struct {
	Seq    uint64    `json:"seq"` // from 1
	Time   Time      `json:"time"`
	Type   EventType `json:"type"`
	Screen string    `json:"screen"`

	ID     string `json:"id,omitempty"`     // of a request for help
	Reason string `json:"reason,omitempty"` // of a request for help, or of a takeover
	Answer

	// A takeover or a lockout.
	Epoch        uint64  `json:"epoch,omitempty"` // of the lease as it stands afterwards
	Name         string  `json:"name,omitempty"`
	ViewerHash   string  `json:"viewer_hash,omitempty"`
	Private      bool    `json:"private,omitempty"`
	Since        Time    `json:"since,omitzero"`
	Damage       string  `json:"damage,omitempty"`
	HeldSeconds  float64 `json:"held_seconds,omitempty"`
	GoneSeconds  float64 `json:"gone_seconds,omitempty"` // since the holder was last at the screen
	How          string  `json:"how,omitempty"`
	ByName       string  `json:"by_name,omitempty"`
	ByViewerHash string  `json:"by_viewer_hash,omitempty"`

	// An action of the bot's, which began at Since and ended at Time.
	Action     string `json:"action,omitempty"`
	Via        string `json:"via,omitempty"`              // http, mcp or devtools
	Coordinate []int  `json:"coordinate,omitempty"`       // x and y in the screen's own pixels
	Start      []int  `json:"start_coordinate,omitempty"` // of a drag
	Keys       string `json:"keys,omitempty"`             // a key or chord that types no text
	Length     int    `json:"length,omitempty"`           // of typed text, in characters
	Text       string `json:"text,omitempty"`             // only with history_text
	Run        string `json:"run,omitempty"`
	Error      string `json:"error,omitempty"`

	// A navigation, or a download, which also has a Name.
	URL   string `json:"url,omitempty"` // without credentials, query or fragment
	Title string `json:"title,omitempty"`
	Size  *int64 `json:"size,omitempty"`

	StuckReason string `json:"stuck_reason,omitempty"`
	Cause       string `json:"cause,omitempty"`
}

// History is a page of a screen's journal.
type History struct {
	Events []Event `json:"events"`
	Next   uint64  `json:"next"` // the next page is the one after this
}

// History returns the first events that follow the one numbered after.
func (s Screen) History(ctx context.Context, after uint64) (History, error) {
	return s.SearchHistory(ctx, HistoryQuery{After: after})
}

// A HistoryQuery chooses a page of the journal. A zero field sets no bound.
type HistoryQuery struct {
	After        uint64
	Before       uint64 // the page is the last events that match and are numbered below this
	Last         bool   // the page is the last events that match
	Since, Until time.Time
	Types        []EventType
	Limit        int // 100 by default, and at most 1,000
}

// SearchHistory returns a page of the events that match, oldest first.
func (s Screen) SearchHistory(ctx context.Context, q HistoryQuery) (History, error) {
	types := make([]string, len(q.Types))
	for i, t := range q.Types {
		types[i] = string(t)
	}
	path := withQuery(s.path+"/history", "after", unlessZero(q.After), "before", unlessZero(q.Before), "last", unlessZero(q.Last),
		"since", moment(q.Since), "until", moment(q.Until), "type", strings.Join(types, ","), "limit", unlessZero(q.Limit))
	return call[History](ctx, s.client, http.MethodGet, path, nil)
}

// moment writes a time for withQuery.
func moment(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.RFC3339Nano)
}
