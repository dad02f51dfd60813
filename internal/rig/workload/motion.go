package workload

import (
	"image"
	"time"

	"github.com/jezek/xgb/xproto"
	"golang.org/x/image/draw"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// MotionArea is the part of the screen that the Motion workload changes.
var MotionArea = image.Rect(80, 90, 80+1280, 90+720)

const (
	motionRate   = 36 // frames a second; above 30, so that reaching 30 can be told from just missing it
	motionFrames = 6 * motionRate
	zoomSteps    = 8
)

// motion pans over a photo while zooming in and out. The X server holds each
// step of the zoom, so a frame costs one copy. The zoom keeps a frame from
// being a scroll of the last, and the pan from being one seen before.
func motion(_ rig.TB, display *rig.Display) Script {
	size := MotionArea.Size()
	photo := rig.Photo(size.Add(image.Pt(motionFrames, motionFrames)), 1)
	zoomed := image.NewRGBA(photo.Rect)
	var zooms []xproto.Drawable
	for step := range zoomSteps {
		draw.ApproxBiLinear.Scale(zoomed, zoomed.Rect, photo, photo.Rect.Inset(3*(step+1)), draw.Src, nil)
		zooms = append(zooms, display.Upload(zoomed))
	}
	show := func(frame int) {
		step := frame % (2*zoomSteps - 2)
		view := image.Rectangle{Max: size}.Add(image.Pt(frame, frame/2))
		display.Draw(MotionArea.Min, zooms[min(step, 2*zoomSteps-2-step)], view)
	}
	show(0)
	var script Script
	for frame := 1; frame <= motionFrames; frame++ {
		script = append(script, Action{"frame", func() { show(frame) }, time.Second / motionRate})
	}
	return script
}
