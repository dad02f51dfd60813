package cli

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func health(t *testing.T, r *rig.Relay) string {
	response, err := http.Get(r.URL + "/healthz")
	rig.Check(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	rig.Check(t, err)
	return response.Status + " " + string(body)
}

func TestALostStateDirectoryIsUnhealthy(t *testing.T) {
	t.Parallel()
	const screen = "--screen=desk=unix:/nonexistent"
	r := rig.StartRelay(t, screen)
	want := func(status, cause string) {
		t.Helper()
		if got := health(t, r); !strings.HasPrefix(got, status) || !strings.Contains(got, cause) || strings.Contains(got, r.StateDir) {
			t.Fatalf("got %s, want %s and %q without the path", got, status, cause)
		}
	}
	remove := func(path string) { rig.Retry(t, "the removal", func() error { return os.RemoveAll(path) }) }
	want("200", "ok")
	remove(filepath.Join(r.StateDir, "screens", "desk"))
	want("503", "a screen's folder")
	remove(r.StateDir)
	want("503", "the state directory was deleted")
	rig.Eventually(t, "the log to say so", func() bool { return strings.Contains(r.Output(), "the state directory was deleted") })

	next := rig.StartRelayIn(t, r.StateDir, screen)
	want("503", "made anew")
	r.Stop()
	for _, socket := range []string{next.ViewerSocket("desk"), filepath.Join(r.StateDir, "api.sock")} {
		if _, err := os.Stat(socket); err != nil {
			t.Errorf("the old relay took the new one's socket with it: %v", err)
		}
	}
}
