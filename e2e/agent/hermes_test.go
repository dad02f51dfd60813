package agent_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/screenrelay/screenrelay/internal/desktop/chromium"
	"github.com/screenrelay/screenrelay/internal/desktop/proc"
	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestHermesBrowserKeepsItsPortAndIsFenced(t *testing.T) {
	t.Parallel()
	x, home := rig.StartXvnc(t, rig.XvncOptions{}), rig.Dir(t)
	folder := filepath.Join(home, "profiles", "desk", "bot-desktop")
	profile := chromium.Profile(filepath.Join(folder, "browser-profile"))
	rig.Check(t, os.MkdirAll(folder, 0o700))
	rig.Check(t, os.Symlink(x.Socket, filepath.Join(folder, "rfb.sock")))
	rig.Check(t, os.WriteFile(filepath.Join(folder, "env"), []byte(strings.Join(x.Environ(), "\n")), 0o600))
	relay := rig.StartRelay(t, "--hermes", home)
	d, f := &desk{t, x, relay, relay.Token("agent"), relay.Token("control")}, newForm(t)
	t.Cleanup(profile.Quit)
	target := d.openForm(f)
	if ports := listeningPorts(t, profile.Process().PID); len(ports) != 1 {
		t.Errorf("Hermes needs one port, and the browser has %v", ports)
	}

	t.Log("without its keeper, it is like one that Hermes started")
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", profile.Process().PID))
	rig.Check(t, err)
	var parent int
	_, rest, _ := strings.Cut(string(status), "PPid:")
	_, err = fmt.Sscan(rest, &parent)
	rig.Check(t, err)
	proc.Find(parent).Ask(syscall.SIGKILL, rig.Patience)
	lateCommands(f, profile)["a relay that restarted before"](d, d.attach(target))
	d.handBack()

	t.Run("a session waits for a tab's first document, but not for ever", func(t *testing.T) { testFirstDocuments(d.in(t)) })
}
