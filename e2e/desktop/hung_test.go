package desktop_test

import (
	"os"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestAHungCommandIsGivenUp(t *testing.T) {
	u := newUser(t, "")
	// The command that copies the helper in, or asks whether it must, hangs once, and ignores SIGTERM.
	const box = `#!/bin/sh
		IFS= read -r script
		case $script in *helper.hash*) if mkdir "$HOME/hung"; then trap '' TERM; sleep 998 & wait; fi 2>/dev/null;; esac
		exec sh -c "$script"`
	rig.Check(t, os.WriteFile(u.file("box"), []byte(box), 0o700))
	u.configure("geometry: 900x640\nbackend: command\nsandbox: " + u.file("box"))
	u.serve("serve")
	u.await("default", off)
	began := time.Now()
	u.expect(503, "did not answer", "agent", "GET default/capture", "")
	if waited := time.Since(began); waited > rig.Patience {
		t.Errorf("the screen was kept down for %v", waited)
	}
	u.expect(200, "PNG", "agent", "GET default/capture", "")
	rig.Eventually(t, "the hung command to end", func() bool { return len(u.matching("^sleep 998")) == 0 })
}
