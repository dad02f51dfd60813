package workload

import (
	"os"
	"strings"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// manual is where Debian's python3-doc puts Python's manual.
const manual = "/usr/share/doc/python3-doc/html/"

func browsing(tb rig.TB, display *rig.Display) Script {
	tb.Helper()
	display.StartChromium(page(tb, "library/functions.html"), page(tb, "tutorial/controlflow.html"))
	return inTwoTabs(display, "Built-in Functions", "More Control Flow Tools", 1600*time.Millisecond,
		"wheel down", "page down", "page down", "next tab", "wheel down", "page down", "tab seen before", "page up")
}

// gestures are what xdotool does for each action in a browser.
var gestures = map[string]string{
	"wheel down":      "click --repeat 5 --delay 40 5",
	"page down":       "key Next",
	"page up":         "key Prior",
	"next tab":        "key ctrl+Tab",
	"tab seen before": "key ctrl+Tab",
}

// inTwoTabs readies a Chromium whose tabs have these titles, and returns a script of the gestures.
func inTwoTabs(display *rig.Display, first, second string, period time.Duration, actions ...string) (script Script) {
	xdotool := func(command string) { display.Run("xdotool", strings.Fields(command)...) }
	xdotool("windowfocus " + display.WaitWindow(first) + " mousemove 900 500")
	// Visit both tabs, so that loading them is no part of the script.
	xdotool("key ctrl+Tab")
	display.WaitWindow(second)
	display.WaitStill()
	xdotool("key ctrl+Tab")
	display.WaitWindow(first)
	for _, name := range actions {
		script = append(script, Action{name, func() { xdotool(gestures[name]) }, period})
	}
	return script
}

func page(tb rig.TB, name string) string {
	tb.Helper()
	if _, err := os.Stat(manual + name); err != nil {
		tb.Fatalf("%v (`make deps` installs python3-doc)", err)
	}
	return "file://" + manual + name
}
