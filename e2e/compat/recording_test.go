package compat_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// One recording is from `record` and one from the archive. Both have a takeover and a change of size.
func TestRecordingsExportAsTheyDid(t *testing.T) {
	forEachRelease(t, func(r release) {
		standIns, err := filepath.Abs("testdata/bin")
		rig.Check(r, err)
		for _, recording := range []string{"film.fbs", "state/screens/film/recordings"} {
			export := exec.Command(rig.Binary(r), "export", "--force", r.path(recording), r.path("frames.mp4"))
			export.Env = append(os.Environ(), "PATH="+standIns+":"+os.Getenv("PATH"))
			rig.Output(r, export)
			frames := r.read("frames.mp4")
			got := fmt.Sprintf("%s %d %x\n", recording, len(frames), sha256.Sum256([]byte(frames)))
			if want := r.read("answers/exports.txt"); !strings.Contains(want, got) {
				r.Errorf("the frames' bytes and hash are\n%sand were\n%s", got, want)
			}
		}
	})
}

func TestTheArchiveGoesOn(t *testing.T) {
	forEachRelease(t, func(r release) {
		const archive = "state/screens/film/recordings/"
		files := func() []os.DirEntry {
			entries, err := os.ReadDir(r.path(archive))
			rig.Check(r, err)
			return entries
		}
		old := archive + files()[0].Name()
		before := r.read(old)
		x := rig.StartXvnc(r, rig.XvncOptions{})
		relay := rig.StartRelayIn(r, r.path("state"), "--record", "--screen", "film="+x.Source())
		rig.Eventually(r, "a second recording", func() bool { return len(files()) == 2 })
		relay.Stop()
		if r.read(old) != before {
			r.Errorf("%s has changed", old)
		}
	})
}
