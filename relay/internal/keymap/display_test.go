package keymap

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// Typing and clearing are tested through the gate, which has the RFB connection that they need.

func openDisplay(t *testing.T, x *rig.Xvnc, cookie []byte) (*Display, error) {
	d, err := Open(t.Context(), rig.Dial(t, "unix", "/tmp/.X11-unix/X"+x.Name[1:]), cookie)
	if err == nil {
		t.Cleanup(d.Close)
	}
	return d, err
}

func TestOpenSendsTheGivenCookie(t *testing.T) {
	authority := filepath.Join(t.TempDir(), "Xauthority")
	rig.Check(t, os.WriteFile(authority, nil, 0o600))
	x := rig.StartXvnc(t, rig.XvncOptions{Args: []string{"-auth", authority}})
	// The server rereads the file when it changes, and is open to all only while that is empty.
	rig.Output(t, exec.Command("xauth", "-f", authority, "add", x.Name, ".", strings.Repeat("ab", 16)))
	rig.Check(t, os.Chtimes(authority, time.Time{}, time.Now().Add(time.Hour)))

	if _, err := openDisplay(t, x, bytes.Repeat([]byte{0xCD}, 16)); err == nil || !strings.Contains(err.Error(), "refused") {
		t.Errorf("with the wrong cookie: %v", err)
	}
	d, err := openDisplay(t, x, bytes.Repeat([]byte{0xAB}, 16))
	rig.Check(t, err)
	_, err = d.Bind(t.Context(), Tap('é'), Typing)
	rig.Check(t, err)
}

func TestFrozenServerDoesNotOutlastTheContext(t *testing.T) {
	x := rig.StartXvnc(t, rig.XvncOptions{})
	d, err := openDisplay(t, x, nil)
	rig.Check(t, err)
	x.Pause()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if err := d.Clear(ctx); err == nil || !errors.Is(ctx.Err(), context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	rig.Eventually(t, "the connection to end", d.Lost)
}
