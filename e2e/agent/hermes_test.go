package agent_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestHermesBrowserKeepsItsPortAndIsFenced(t *testing.T) {
	t.Parallel()
	x, home := rig.StartXvnc(t, rig.XvncOptions{}), rig.Dir(t)
	folder := filepath.Join(home, "profiles", "desk", "bot-desktop")
	profile := browserProfile(filepath.Join(folder, "..", "pinned"))
	profile.litter(t)
	program := filepath.Join(home, "hermes-chrome")
	rig.Check(t, os.WriteFile(program, []byte("#!/bin/sh\ntouch $0.ran; exec chromium \"$@\""), 0o700))
	rig.Check(t, os.WriteFile(filepath.Join(folder, "..", ".env"), []byte("AGENT_BROWSER_PROFILE=pinned\nAGENT_BROWSER_EXECUTABLE_PATH="+program), 0o600))
	rig.Check(t, os.MkdirAll(folder, 0o700))
	rig.Check(t, os.Symlink(x.Socket, filepath.Join(folder, "rfb.sock")))
	rig.Check(t, os.WriteFile(filepath.Join(folder, "env"), []byte(strings.Join(x.Environ(), "\n")), 0o600))
	relay := rig.StartRelay(t, "--hermes", home)
	d, f := &desk{t, x, relay, relay.Token("agent"), relay.Token("control")}, newForm(t)
	profile.quitAfter(t)
	target := d.openForm(f)
	if ports := listeningPorts(t, profile.pid()); len(ports) != 1 {
		t.Errorf("Hermes needs one port, and the browser has %v", ports)
	}
	for _, made := range []string{program + ".ran", filepath.Join(folder, "activity")} {
		rig.Retry(t, made, func() error { _, err := os.Stat(made); return err })
	}

	t.Log("without its keeper, it is like one that Hermes started, whose agent-browser may delete the port's file")
	rig.Check(t, os.Remove(filepath.Join(string(profile), "DevToolsActivePort")))
	end(t, statOf(profile.pid()).PPID, syscall.SIGKILL)
	lateCommands(f, profile)["a relay that restarted before"](d, d.attach(target))
	d.handBack()

	t.Run("a session waits for a tab's first document, but not for ever", func(t *testing.T) { testFirstDocuments(d.in(t)) })
}
