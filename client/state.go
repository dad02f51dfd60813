package client

import (
	"encoding/json"
	"time"

	"github.com/screenrelay/screenrelay/relay/activity"
)

// State describes a screen. Equal states compare equal.
type State struct {
	Name      string         `json:"name"`
	Instance  string         `json:"instance"` // tells two relays' screens of one name apart
	Title     string         `json:"title"`
	Curtain   bool           `json:"curtain,omitempty"` // the picture is hidden from the caller
	Edge      bool           `json:"edge,omitempty"`    // the screen is another relay's, which has its history
	Width     int            `json:"width"`
	Height    int            `json:"height"`
	Viewers   int            `json:"viewers"`
	Freshness Freshness      `json:"freshness"`
	Lease     Lease          `json:"lease"`
	Desktop   Desktop        `json:"desktop,omitzero"` // zero for a screen with a source
	Help      Help           `json:"help,omitzero"`
	Run       Run            `json:"run,omitzero"`
	Activity  activity.Marks `json:"activity"`
	Creation                 // zero unless it was created over HTTP
}

// Freshness says whether the picture can be trusted.
type Freshness struct {
	State       string `json:"state"` // live, stale or offline
	ConfirmedAt Time   `json:"confirmed_at"`
	ChangedAt   Time   `json:"changed_at"`
	Error       string `json:"error,omitempty"`
}

// The values of a lease's Holder.
const (
	Agent = "agent"
	Human = "human"
)

// Lease says who controls a screen.
type Lease struct {
	Holder     string     `json:"holder"`
	Since      float64    `json:"since"` // in seconds of Unix time
	Reason     string     `json:"reason"`
	Epoch      uint64     `json:"epoch"` // rises at every change of control
	ViewerHash ViewerHash `json:"viewer_hash"`
	Name       string     `json:"name,omitempty"`
	Private    bool       `json:"private,omitempty"`
	Damage     string     `json:"damage,omitempty"` // why the lease file cannot be used
	Settling   bool       `json:"settling"`         // something that the bot sent may still land
}

// DesktopState is where a desktop is in its life.
type DesktopState string

// The states of a desktop.
const (
	DesktopUnknown      DesktopState = "unknown" // its sandbox has yet to answer
	DesktopOff          DesktopState = "off"
	DesktopNotInstalled DesktopState = "not_installed"
	DesktopRefused      DesktopState = "refused"
	DesktopInstalling   DesktopState = "installing"
	DesktopStarting     DesktopState = "starting"
	DesktopRunning      DesktopState = "running"
	DesktopStopping     DesktopState = "stopping"
)

// Desktop describes a desktop that screenrelay starts and stops.
type Desktop struct {
	State      DesktopState `json:"state"`
	Backend    string       `json:"backend"`            // where it runs, or would
	Isolated   bool         `json:"isolated,omitempty"` // that is apart from other screens' files and processes
	Code       string       `json:"code,omitempty"`
	Message    string       `json:"message,omitempty"`
	Display    string       `json:"display,omitempty"`
	Install    string       `json:"install,omitempty"`     // the shell line that installs what is missing
	CanInstall bool         `json:"can_install,omitempty"` // that line needs no password
}

// Run is the bot's latest stretch of work.
type Run struct {
	ID      string `json:"id"`
	ActedAt Time   `json:"acted_at"`
}

// Analytics is a screen's present activity, and that of the last minutes.
type Analytics struct {
	activity.Summary
	StepSeconds float64         `json:"step_seconds"`
	Timeline    []activity.Step `json:"timeline"`
}

// Time is a moment to the millisecond. The zero value is null in JSON.
type Time struct{ time.Time }

// TimeOf returns t in the form in which equal moments compare equal.
func TimeOf(t time.Time) Time { return Time{t.UTC().Truncate(time.Millisecond)} }

// String writes t as JSON does, without the quotes.
func (t Time) String() string { return t.Format("2006-01-02T15:04:05.000Z07:00") }

// MarshalJSON implements [json.Marshaler].
func (t Time) MarshalJSON() ([]byte, error) { return nullIf(t.IsZero(), t.String()) }

// ViewerHash is the public form of a viewer's identity. The empty one is null in JSON.
type ViewerHash string

// MarshalJSON implements [json.Marshaler].
func (h ViewerHash) MarshalJSON() ([]byte, error) { return nullIf(h == "", string(h)) }

func nullIf(absent bool, text string) ([]byte, error) {
	if absent {
		return []byte("null"), nil
	}
	return json.Marshal(text)
}
