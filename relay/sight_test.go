package relay_test

import (
	"errors"
	"image"
	"os"
	"path/filepath"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/scripted"
	"github.com/screenrelay/screenrelay/relay"
)

func TestACapturePassesTheFence(t *testing.T) {
	desktop, dir := scripted.New(image.Pt(64, 64)), t.TempDir()
	t.Cleanup(desktop.Close)
	screen := open(t, relay.Config{Dial: desktop.Dial, LeaseDir: dir})
	rig.Check(t, os.WriteFile(filepath.Join(dir, "lease.json"), []byte(`{"holder": "human", "viewer_id": "ada"}`), 0o600))
	if picture, err := screen.Capture(t.Context()); picture != nil || !errors.Is(err, relay.ErrHumanHasControl) {
		t.Errorf("during a takeover: got error %v", err)
	}
	_, err := screen.HandBack(t.Context(), "ada", true)
	rig.Check(t, err)
	_, err = screen.Capture(t.Context())
	rig.Check(t, err)
}
