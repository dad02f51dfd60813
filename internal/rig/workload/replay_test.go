package workload_test

import (
	"image"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/internal/codec/fbs"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/workload"
	"github.com/screenrelay/screenrelay/rfb"
)

func TestARecordingIsReplayedWithItsPausesCut(t *testing.T) {
	t.Parallel()
	path, want := filepath.Join(t.TempDir(), "a.fbs"), rfb.NewPicture(image.Pt(320, 200))
	file, err := os.Create(path)
	rig.Check(t, err)
	defer file.Close()
	w := fbs.NewWriter(file)
	rig.Check(t, w.WriteBlock(fbs.Greeting(want.Size, ""), 0))
	for i, at := range []time.Duration{0, time.Second, 1100 * time.Millisecond, time.Hour} {
		area, colour := want.Bounds().Inset(20*i), uint32(0x102030*(i+1))
		want.Fill(area, colour)
		rig.Check(t, w.WriteBlock(rfb.AppendTightFill(rfb.AppendUpdateHeader(nil, 1), area, rfb.NativeFormat(), colour), at))
	}
	display := rig.StartXvfb(t, workload.SizeOf(t, path))
	script := workload.Prepare(t, path, display)
	for _, action := range script {
		action.Do()
	}
	rig.SamePicture(t, want.Image(), display.Screenshot())
	if script.Duration() != 2100*time.Millisecond {
		t.Errorf("it takes %v", script.Duration())
	}
}
