package load_test

import (
	"image"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/bench/internal/load"
	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestReplayTellsExactFromLossy(t *testing.T) {
	x := rig.StartXvnc(t, rig.XvncOptions{})
	x.HideCursor()
	archive := &load.Archive{}
	var viewers []*load.Viewer
	for range 2 {
		v, err := load.Connect(t.Context(), x.Source(), archive)
		rig.Check(t, err)
		t.Cleanup(v.Close)
		viewers = append(viewers, v)
	}
	exact := func() int {
		rig.Check(t, viewers[0].Err())
		count, err := load.CountExact(viewers, x.Screenshot())
		rig.Check(t, err)
		return count
	}

	for i := range 5 {
		x.Fill(image.Rect(7*i, 3*i, 300-i, 200-i), 0x102030*uint32(i+1))
		x.Copy(image.Pt(400, 300+i), image.Rect(0, 0, 300, 200))
		rig.Eventually(t, "both viewers to be exact", func() bool { return exact() == 2 })
	}

	painted, before := time.Now(), viewers[0].Received()
	x.Paint(image.Point{}, rig.Photo(image.Pt(640, 480), 1))
	rig.Eventually(t, "the photo", func() bool {
		return len(viewers[0].Updates(painted)) > 0 && len(viewers[1].Updates(painted)) > 0 && viewers[0].Received() > before+10_000
	})
	if count := exact(); count != 0 {
		t.Errorf("%d viewers of a JPEG count as exact", count)
	}
}
