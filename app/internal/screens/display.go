package screens

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/transports"
)

// dialDisplay reads the env file at each dial: a desktop that restarts may get
// another display.
func (s Spec) dialDisplay(ctx context.Context) (relay.Display, error) {
	env := s.envFile()
	display := cmp.Or(s.Display, env["DISPLAY"])
	if display == "" {
		return relay.Display{}, relay.ErrNoDisplay
	}
	return transports.DialDisplay(ctx, display, cmp.Or(s.XAuthority, env["XAUTHORITY"]))
}

// envFile returns the KEY=value lines of the file env beside a unix: socket.
func (s Spec) envFile() map[string]string {
	socket, local := strings.CutPrefix(s.Source, "unix:")
	if !local {
		return nil
	}
	text, _ := os.ReadFile(filepath.Join(filepath.Dir(socket), "env")) // without it, no display is known
	env := map[string]string{}
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		if key, value, ok := strings.Cut(strings.TrimSpace(line), "="); ok {
			env[strings.TrimPrefix(key, "export ")] = strings.Trim(value, `"'`)
		}
	}
	return env
}
