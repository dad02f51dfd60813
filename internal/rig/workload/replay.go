package workload

import (
	"errors"
	"image"
	"io"
	"os"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/screenrelay/screenrelay/internal/codec/fbs"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/rfb"
)

// longestPause outlasts a server's refinement. More stillness would measure nothing.
const longestPause = 2 * time.Second

// SizeOf returns the size of screen that a workload needs.
func SizeOf(tb rig.TB, name string) image.Point {
	tb.Helper()
	if setups[name] != nil {
		return Size
	}
	return openRecording(tb, name).Picture().Size
}

// replay paints what a recording shows, at its pace. It decodes as it goes, so the script plays only once.
func replay(tb rig.TB, path string, display *rig.Display) Script {
	tb.Helper()
	player := openRecording(tb, path)
	paintNext := func() {
		step, _ := nextChange(tb, player)
		whole := player.Picture()
		part := rfb.NewPicture(step.Changed.Size())
		for y := range part.Size.Y {
			copy(part.Pix[y*part.Size.X:][:part.Size.X], whole.Pix[(step.Changed.Min.Y+y)*whole.Size.X+step.Changed.Min.X:])
		}
		uploaded := display.Upload(part.Image())
		display.Draw(step.Changed.Min, uploaded, image.Rectangle{Max: step.Changed.Size()})
		xproto.FreePixmap(display.Conn(), xproto.Pixmap(uploaded))
	}
	var script Script
	ahead := openRecording(tb, path)
	for step, more := nextChange(tb, ahead); more; {
		at := step.At
		step, more = nextChange(tb, ahead)
		script = append(script, Action{"update", paintNext, min(max(0, step.At-at), longestPause)})
	}
	if len(script) < 2 {
		tb.Fatalf("nothing changes in %s", path)
	}
	paintNext()
	return script[1:]
}

func openRecording(tb rig.TB, path string) *fbs.Player {
	tb.Helper()
	file, err := os.Open(path)
	if err != nil {
		tb.Fatalf("%q is neither a workload nor a recording: %v", path, err)
	}
	tb.Cleanup(func() { _ = file.Close() })
	player, err := fbs.NewPlayer(file)
	rig.Check(tb, err)
	return player
}

func nextChange(tb rig.TB, player *fbs.Player) (step fbs.Step, ok bool) {
	for step.Changed.Empty() {
		var err error
		if step, err = player.Next(); errors.Is(err, io.EOF) || errors.Is(err, fbs.ErrTorn) {
			return step, false
		}
		rig.Check(tb, err)
	}
	return step, true
}
