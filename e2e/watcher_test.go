package e2e

import (
	"image"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// inputState is what a viewer's input could change on the X server.
type inputState struct {
	pointer, size image.Point
	held          uint16
	clipboard     string
}

func inputStateOf(x *rig.Xvnc) inputState {
	pointer, held := x.Pointer()
	clipboard, _ := x.Command("xclip", "-o", "-selection", "clipboard").Output() // fails while it is empty
	return inputState{pointer, x.Bounds().Size(), held, string(clipboard)}
}

func TestWatchersInputIsDropped(t *testing.T) {
	t.Parallel()
	const shiftKey, shiftMask, leftButtonMask = 0xffe1, 1, 1 << 8
	x := rig.StartXvnc(t, rig.XvncOptions{})
	x.HideCursor()
	relay, url := serve(t, x.Source())
	meddled := inputState{image.Pt(50, 60), image.Pt(640, 480), shiftMask | leftButtonMask, "meddled"}
	meddle := func(source string) *plainViewer {
		v := connect(t, source)
		rig.Eventually(t, "a first update", func() bool { return v.Picture() != nil })
		rig.Check(t, v.RequestSize(meddled.size))
		rig.Check(t, v.SendClipboard(meddled.clipboard))
		rig.Check(t, v.SendKey(shiftKey, true))
		rig.Check(t, v.SendPointer(meddled.pointer, 1))
		v.sync()
		return v
	}

	before := inputStateOf(x)
	followsChanges(t, x.Display, meddle(url), meddle("unix:"+relay.ViewerSocket("desk")))
	if after := inputStateOf(x); after != before {
		t.Errorf("watchers changed %+v to %+v", before, after)
	}

	meddle(x.Source())
	rig.Eventually(t, "the same input to work without the relay", func() bool { return inputStateOf(x) == meddled })
}
