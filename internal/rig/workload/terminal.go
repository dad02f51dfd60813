package workload

import (
	"os"
	"slices"
	"strings"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// xterm prepares a terminal that covers the screen and runs a shell command.
func xterm(command string) []string {
	return []string{"-T", "workload", "-geometry", "160x50+0+0", "-fa", "DejaVu Sans Mono", "-fs", "11",
		"-bg", "#1e1e1e", "-fg", "#d4d4d4", "-e", "sh", "-c", command}
}

// terminal prints 100 lines a second for 6 seconds, as a build might.
func terminal(tb rig.TB, display *rig.Display) Script {
	tb.Helper()
	text, err := os.ReadFile(manual + "_sources/library/stdtypes.rst.txt")
	rig.Check(tb, err)
	shown, feed, err := os.Pipe()
	rig.Check(tb, err)
	tb.Cleanup(func() { _ = feed.Close() })
	defer shown.Close()
	cmd := display.Command("xterm", xterm("cat <&3")...)
	cmd.ExtraFiles = []*os.File{shown}
	rig.Start(tb, cmd)
	display.WaitWindow("workload")

	const screenful, burst = 50, 4
	lines := strings.SplitAfter(string(text), "\n")
	printer := func(lines []string) func() {
		return func() {
			_, err := feed.WriteString(strings.Join(lines, ""))
			rig.Check(tb, err)
		}
	}
	printer(lines[:screenful])()
	var script Script
	for some := range slices.Chunk(lines[screenful:][:600], burst) {
		script = append(script, Action{"print", printer(some), 40 * time.Millisecond})
	}
	return script
}

// typing types 12 characters a second for 6 seconds, below half a screen of text.
func typing(tb rig.TB, display *rig.Display) Script {
	tb.Helper()
	display.Start("xterm", xterm("head -n 25 "+manual+"_sources/tutorial/appetite.rst.txt; cat")...)
	display.Run("xdotool", "windowfocus", display.WaitWindow("workload"))
	var script Script
	for _, letter := range "five quacking zephyrs jolt my wax bed, and then the big dwarf only jumps" {
		script = append(script, Action{"key", func() { display.Tap(uint32(letter)) }, time.Second / 12})
	}
	return script
}
