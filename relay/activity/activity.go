// Package activity has the results of a screen's analytics, with the JSON that the API gives them. docs/analytics.md explains them.
package activity

import "time"

// Why a bot counts as stuck.
const (
	NoEffect = "no_effect" // its actions change nothing
	Cycle    = "cycle"     // they lead through the same few pictures
)

// Why nothing is being analysed.
const (
	Takeover    = "takeover"
	Unreachable = "unreachable"
)

// Marks are the verdicts that call for a person's attention. Equal marks compare equal.
type Marks struct {
	Stuck       bool   `json:"stuck"`
	StuckReason string `json:"stuck_reason,omitempty"`
	Blank       bool   `json:"blank"`
}

// Content divides an amount of change by what changed.
type Content struct {
	Text   float64 `json:"text"`
	Photo  float64 `json:"photo"`
	Motion float64 `json:"motion"`
	Scroll float64 `json:"scroll"`
}

// Sum is the whole amount.
func (c Content) Sum() float64 { return c.Text + c.Photo + c.Motion + c.Scroll }

// Plus returns c + weight × d.
func (c Content) Plus(d Content, weight float64) Content {
	return Content{c.Text + weight*d.Text, c.Photo + weight*d.Photo, c.Motion + weight*d.Motion, c.Scroll + weight*d.Scroll}
}

// Effects counts the bot's actions by what they did to the picture.
type Effects struct {
	Changed  int `json:"changed"`
	None     int `json:"none"`
	Repeated int `json:"repeated"`
}

// Summary is a screen's present activity.
type Summary struct {
	Marks
	Paused           string   `json:"paused,omitempty"`
	IdleSeconds      float64  `json:"idle_seconds"`
	Changing         float64  `json:"changing"` // a share of the screen
	ChangesPerSecond float64  `json:"changes_per_second"`
	Content          Content  `json:"content"` // shares of what is changing
	Scrolling        bool     `json:"scrolling"`
	Ignored          []Region `json:"ignored"` // where a clock or a spinner is
	Actions          Effects  `json:"actions"`

	Totals Totals `json:"-"`
}

// Totals only grow.
type Totals struct {
	Changes int
	Pixels  Content
	Spent   time.Duration // on analysis
}

// StepLength is how long each Step of a timeline lasts, and Steps how many it has at most.
const (
	StepLength = 2 * time.Second
	Steps      = 150
)

// Step is a stretch of a timeline.
type Step struct {
	Start    time.Time `json:"start"`
	Changing Content   `json:"changing,omitzero"` // shares of the screen
	Changes  int       `json:"changes,omitzero"`
	Actions  int       `json:"actions,omitzero"`
	Stuck    bool      `json:"stuck,omitzero"`
	Blank    bool      `json:"blank,omitzero"`
	Paused   string    `json:"paused,omitzero"`
}
