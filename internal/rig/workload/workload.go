// Package workload makes real programs do repeatable work on an X display, for
// benchmarks to measure.
package workload

import (
	"image"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// Size is the size of screen that the workloads are made for.
var Size = image.Pt(1440, 900)

// The workloads' names.
const (
	Browsing = "browsing" // Chromium scrolls and switches between pages of documentation
	Shop     = "shop"     // Chromium does the same with pages of photos, from .ci/debian-footage
	Terminal = "terminal" // a full-screen xterm prints text
	Typing   = "typing"   // someone types into an xterm
	Motion   = "motion"   // a photo-like picture changes completely, all over MotionArea
)

var setups = map[string]func(rig.TB, *rig.Display) Script{
	Browsing: browsing,
	Shop:     shop,
	Terminal: terminal,
	Typing:   typing,
	Motion:   motion,
}

// Action is one step of a workload.
type Action struct {
	Name   string
	Do     func()
	Period time.Duration // from the start of this action to the start of the next
}

// Script is what a workload does once its programs are ready.
type Script []Action

// Prepare starts the named workload's programs on a display of the right Size,
// and returns once they have drawn themselves. Any other name is the path of a recording.
func Prepare(tb rig.TB, name string, display *rig.Display) Script {
	tb.Helper()
	var script Script
	if setup, ok := setups[name]; ok {
		script = setup(tb, display)
	} else {
		script = replay(tb, name, display)
	}
	display.WaitStill()
	return script
}

// Play performs the actions on schedule.
func (s Script) Play() {
	next := time.Now()
	for _, action := range s {
		action.Do()
		next = next.Add(action.Period)
		time.Sleep(time.Until(next))
	}
}

// Duration returns how long Play takes when every action is on time.
func (s Script) Duration() (total time.Duration) {
	for _, action := range s {
		total += action.Period
	}
	return total
}
