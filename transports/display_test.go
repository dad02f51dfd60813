package transports_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/transports"
)

func TestDialDisplayFindsItsCookie(t *testing.T) {
	x := rig.StartXvnc(t, rig.XvncOptions{})
	authority := filepath.Join(t.TempDir(), "Xauthority")
	for _, entry := range [][2]string{{":9999", "aa"}, {"elsewhere/unix" + x.Name, "bb"}, {x.Name, "cc"}} {
		rig.Output(t, exec.Command("xauth", "-f", authority, "add", entry[0], ".", strings.Repeat(entry[1], 16)))
	}
	display, err := transports.DialDisplay(t.Context(), x.Name+".0", authority)
	rig.Check(t, err)
	defer display.Conn.Close()
	if !bytes.Equal(display.Cookie, bytes.Repeat([]byte{0xCC}, 16)) {
		t.Errorf("got cookie %x", display.Cookie)
	}

	rig.Check(t, os.Truncate(authority, 20))
	for name, want := range map[string]string{x.Name: "is not an Xauthority file", "20": "is not an X display"} {
		if _, err := transports.DialDisplay(t.Context(), name, authority); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
