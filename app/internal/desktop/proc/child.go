package proc

import (
	"os"
	"slices"
	"strings"
)

// Environment returns this process's variables without those that would lead a program to the user's own
// desktop, and without the relay's, which may hold tokens.
func Environment() []string {
	foreign := []string{"SCREENRELAY_", "DISPLAY=", "XAUTHORITY=", "WAYLAND_DISPLAY=", "SESSION_MANAGER=", "DBUS_SESSION_", "XDG_SESSION_"}
	return slices.DeleteFunc(os.Environ(), func(pair string) bool {
		return slices.ContainsFunc(foreign, func(prefix string) bool { return strings.HasPrefix(pair, prefix) })
	})
}

// LastWords returns the end of a log file as one line, to explain why its program ended.
func LastWords(log string) string {
	text, _ := os.ReadFile(log)
	words := strings.Fields(string(text))
	return strings.Join(words[max(0, len(words)-50):], " ")
}
