package cli

import (
	"errors"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/internal/codec/fbs"
	"github.com/screenrelay/screenrelay/internal/rig"
)

func awaitRecorded(t *testing.T, x *rig.Xvnc, pattern string) {
	t.Helper()
	rig.Retry(t, "the screen in "+pattern, func() error {
		paths, _ := filepath.Glob(pattern)
		if len(paths) == 0 {
			return errors.New("there is no file")
		}
		file, err := os.Open(paths[len(paths)-1])
		rig.Check(t, err)
		defer file.Close()
		player, err := fbs.NewPlayer(file)
		if err != nil {
			return err
		}
		for err == nil {
			_, err = player.Next()
		}
		return rig.Compare(x.Screenshot(), player.Picture().Image())
	})
}

func TestRecordAndExport(t *testing.T) {
	t.Parallel()
	x := rig.StartXvnc(t, rig.XvncOptions{Size: image.Pt(320, 200)})
	x.HideCursor()
	r := rig.StartRelay(t, "--screen", "desk="+x.Source(), "--screen", "down=unix:none.sock", "--record")
	dir, archive := t.TempDir(), filepath.Join(r.StateDir, "screens/desk/recordings")
	stopped, orphaned := filepath.Join(dir, "stopped.fbs"), filepath.Join(dir, "orphaned.fbs")
	first, second := rig.Start(t, r.Command("record", "desk", stopped)), rig.Start(t, r.Command("record", "desk", orphaned))
	for seed := range uint64(2) {
		x.Paint(image.Pt(20, 20), rig.Photo(image.Pt(200, 150), seed))
		for _, pattern := range []string{stopped, orphaned, archive + "/*"} {
			awaitRecorded(t, x, pattern)
		}
	}
	if first.Stop(); first.ExitCode() != 0 {
		t.Errorf("interrupted, record said %s", first.Output())
	}

	places := strings.NewReplacer("DIR", dir, "ARCHIVE", archive)
	expect := func(line string, code int, text string) {
		t.Helper()
		var said strings.Builder
		got := Run(t.Context(), "test", append(strings.Fields(places.Replace(line)), "--state-dir", r.StateDir), &said, &said)
		if got != code || !strings.Contains(said.String(), text) {
			t.Errorf("%s: exit code %d, %q; want %d, %q", line, got, &said, code, text)
		}
	}
	expect("record desk /dev/full", 1, "no space left on device")
	expect("record desk - --duration 100ms", 0, "FBS 001.000\n")
	expect("record desk DIR/stopped.fbs", 1, "--force")
	expect("record down DIR/down.fbs", 1, "nothing to record yet")
	expect("record desk DIR/fast.fbs --fps 0", 2, "from 1 to 60")
	expect("export DIR/stopped.fbs DIR/a.avi", 0, "Exporting: 100%")
	expect("export DIR/stopped.fbs DIR/a.avi", 1, "--force")
	expect("export DIR/a.avi DIR/a.avi --force", 1, "its own video")
	expect("export DIR/stopped.fbs DIR/orphaned.fbs --force", 2, "never replaces")
	expect("export DIR/stopped.fbs DIR/b.fbs --clock", 1, "are for videos")
	expect("export /dev/null DIR/b.avi", 1, "neither a file nor a folder")
	for name, line := range map[string]string{"a.avi": "export DIR/stopped.fbs", "stopped.fbs": "record --duration 100ms desk"} {
		path := filepath.Join(t.TempDir(), name)
		rig.Check(t, os.WriteFile(path, []byte("old"), 0o644))
		expect(line+" --force "+path, 0, "")
		if info, err := os.Stat(path); err != nil || info.Mode() != 0o600 {
			t.Errorf("%s left %v, %v", line, info, err)
		}
	}

	r.Kill()
	if second.ExitCode() != 1 || !strings.Contains(second.Output(), "the relay stopped") {
		t.Errorf("without its relay, record said %s", second.Output())
	}
	expect("export ARCHIVE DIR/orphaned.fbs DIR/a.avi --force --skip-still", 0, ", 320x200")
	probed := rig.Output(t, exec.Command("ffprobe", "-v", "error", "-show_entries", "stream=codec_name,width", "-of", "csv=p=0", filepath.Join(dir, "a.avi")))
	if left, _ := os.ReadDir(dir); probed != "mjpeg,320\n" || fmt.Sprint(left) != "[- a.avi - orphaned.fbs - stopped.fbs]" {
		t.Errorf("ffprobe says %q, and the files are %v", probed, left)
	}
}
