package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/rfb"
)

func hermes(desktop string, args ...string) *exec.Cmd {
	return exec.Command("python3", append([]string{"testdata/hermes.py", desktop}, args...)...)
}

func TestHermesProfilesComeAndGo(t *testing.T) {
	t.Parallel()
	x, home := rig.StartXvnc(t, rig.XvncOptions{}), rig.Dir(t)
	sink := x.StartKeySink()
	rig.Check(t, os.MkdirAll(filepath.Join(home, "profiles", "no-desktop"), 0o700))
	r := rig.StartRelay(t, "--hermes", home)
	watch, metrics := r.Token("watch"), r.Token("metrics")

	desktop := filepath.Join(home, "profiles", "work", "bot-desktop")
	save(t, filepath.Join(desktop, "env"), "XDG_DATA_HOME=/a b\nDISPLAY="+x.Name+"\n")
	rig.Check(t, os.Symlink(x.Socket, filepath.Join(desktop, "rfb.sock")))
	rig.Eventually(t, "the profile's screen, alone", func() bool {
		all := states(t, r, watch)
		return len(all) == 1 && all["work"].Freshness.State == "live"
	})

	viewer, err := rfb.NewClient(dial(t, "unix:"+r.ViewerSocket("work")), rfb.ClientConfig{})
	rig.Check(t, err)
	rig.Eventually(t, "activity to be touched", func() bool {
		_, err := os.Stat(filepath.Join(desktop, "activity"))
		return err == nil
	})
	// Xvnc alone has too few spare keys for these: they need the display in env.
	const alphabet = "абвгдежзийклмнопрстуфхцчшщъыьэюя"
	rig.Output(t, r.Command("takeover"))
	for _, letter := range alphabet {
		rig.Check(t, viewer.SendKey(0x01000000+uint32(letter), true))
		rig.Check(t, viewer.SendKey(0x01000000+uint32(letter), false))
	}
	sink.Expect(alphabet)

	rig.Check(t, os.Rename(filepath.Dir(desktop), filepath.Join(home, "deleted")))
	rig.Eventually(t, "the screen and its series to go", func() bool {
		return len(states(t, r, watch)) == 0 && !strings.Contains(string(r.Get("/metrics", metrics)), `screen="work"`)
	})
}

func TestLeaseIsSharedWithHermes(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	desktop := filepath.Join(home, "bot-desktop")
	rig.Check(t, os.Mkdir(desktop, 0o700))
	r := rig.StartRelay(t, "--hermes", home)
	watch := r.Token("watch")
	hermesSees := func(want string, args ...string) {
		t.Helper()
		if got := rig.Output(t, hermes(desktop, args...)); got != want {
			t.Fatalf("after %v, Hermes sees %q, want %q", args, got, want)
		}
	}
	rig.Output(t, r.Command("takeover", "default"))
	hermesSees("human 1", "show")
	hermesSees("human 2", "take", "theirs")
	rig.Eventually(t, "the relay to see Hermes' holder", func() bool {
		return string(states(t, r, watch)["default"].Lease.ViewerHash) == relay.ViewerHash("theirs")
	})
	if out, err := r.Command("handback").CombinedOutput(); err == nil {
		t.Errorf("handed back for someone else: %s", out)
	}
	rig.Output(t, r.Command("handback", "--force"))
	hermesSees("agent 3", "show")

	// Under one lock, no change is lost: each raises the epoch by exactly one.
	rival, ours := rig.Start(t, hermes(desktop, "contend", "100")), 0
	screen := r.Client(r.Token("control")).Screen("default")
	for contending := true; contending; ours++ {
		_, err := screen.TakeOver(t.Context(), client.Takeover{Viewer: fmt.Sprint(ours)})
		rig.Check(t, err)
		select {
		case <-rival.Exited():
			contending = false
		default:
		}
	}
	hermesSees(fmt.Sprint("agent ", 3+100+ours+1), "release")
}
