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
	xdotool := func(command string) func() {
		return func() { display.Run("xdotool", strings.Fields(command)...) }
	}
	xdotool("windowfocus " + display.WaitWindow("Built-in Functions") + " mousemove 900 500")()
	// Visit both tabs, so that loading them is no part of the script.
	xdotool("key ctrl+Tab")()
	display.WaitWindow("More Control Flow Tools")
	display.WaitStill()
	xdotool("key ctrl+Tab")()
	display.WaitWindow("Built-in Functions")

	const period = 1600 * time.Millisecond
	return Script{
		{"wheel down", xdotool("click --repeat 5 --delay 40 5"), period},
		{"page down", xdotool("key Next"), period},
		{"page down", xdotool("key Next"), period},
		{"next tab", xdotool("key ctrl+Tab"), period},
		{"wheel down", xdotool("click --repeat 5 --delay 40 5"), period},
		{"page down", xdotool("key Next"), period},
		{"tab seen before", xdotool("key ctrl+Tab"), period},
		{"page up", xdotool("key Prior"), period},
	}
}

func page(tb rig.TB, name string) string {
	tb.Helper()
	if _, err := os.Stat(manual + name); err != nil {
		tb.Fatalf("%v (`make deps` installs python3-doc)", err)
	}
	return "file://" + manual + name
}
