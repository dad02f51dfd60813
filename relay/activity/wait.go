package activity

import (
	"errors"
	"image"
	"time"
)

// Why a wait or a comparison fails.
var (
	ErrUnknownCapture = errors.New("there is no such capture among the screen's last 16; capture the screen first")
	ErrBadWait        = errors.New("bad wait")
	ErrTooManyWaits   = errors.New("the screen has its limit of 16 waits at once")
	ErrTakenOver      = errors.New("a human has taken over")
)

// LastCapture stands for the id of the newest capture.
const LastCapture = "last"

// What a wait is for, and how it ends.
const (
	Settled  = "settled"
	Changed  = "changed"
	TimedOut = "timeout"
)

// Wait asks to wait for the screen. Every field is optional.
type Wait struct {
	Until      string   `json:"until,omitempty" jsonschema:"settled (the default) or changed"`
	Timeout    *float64 `json:"timeout,omitempty" jsonschema:"seconds, at most 120; 10 by default"`
	Quiet      *float64 `json:"quiet,omitempty" jsonschema:"seconds without a change that count as settled; 0.5 by default"`
	Since      string   `json:"since,omitempty" jsonschema:"the id of a capture, or last for the newest, to compare with; by default the screen as it is now"`
	Animations bool     `json:"animations,omitempty" jsonschema:"count spinners and clocks as changes too, to wait until a spinner is gone"`
}

// Outcome is how a wait ended.
type Outcome struct {
	Outcome       string  `json:"outcome"`
	WaitedSeconds float64 `json:"waited_seconds"`
	Changes
}

// Changes is how two pictures differ.
type Changes struct {
	Width   int      `json:"width"` // of the picture that the regions are in
	Height  int      `json:"height"`
	Regions []Region `json:"regions"` // largest first
	Ignored []Region `json:"ignored"` // carets, clocks and spinners
}

// Scaled gives the changes in a picture of another size. Regions grow to whole pixels.
func (c Changes) Scaled(size image.Point) Changes {
	scale := func(regions []Region) []Region {
		scaled := make([]Region, len(regions))
		for i, r := range regions {
			right, bottom := (r.X+r.Width)*size.X, (r.Y+r.Height)*size.Y
			scaled[i] = RegionOf(image.Rect(r.X*size.X/c.Width, r.Y*size.Y/c.Height, (right+c.Width-1)/c.Width, (bottom+c.Height-1)/c.Height))
		}
		return scaled
	}
	return Changes{size.X, size.Y, scale(c.Regions), scale(c.Ignored)}
}

// Region is a rectangle of the screen.
type Region struct {
	X      int `json:"x"`
	Y      int `json:"y"`
	Width  int `json:"width"`
	Height int `json:"height"`
}

// RegionOf converts a rectangle.
func RegionOf(r image.Rectangle) Region { return Region{r.Min.X, r.Min.Y, r.Dx(), r.Dy()} }

// Seconds gives a duration to the millisecond.
func Seconds(d time.Duration) float64 { return float64(d.Milliseconds()) / 1000 }
