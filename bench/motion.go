package main

import (
	"image"
	"math"
	"slices"

	"github.com/screenrelay/screenrelay/bench/internal/load"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/workload"
	"github.com/screenrelay/screenrelay/rfb"
)

func fullMotion(b *bench) []row {
	type result struct {
		watched
		rate, psnr float64
	}
	baseline, relayed := onBothRoutes(b, workload.Motion, func(s *testbed) (r result) {
		s.join(1)
		r.outcome = s.play()
		var last *image.RGBA
		r.rate, r.psnr, last = judgeMotion(s, r.outcome)
		r.exact = rig.Compare(s.xvnc.Screenshot(), last) == nil
		return r
	})
	cpu := cpuRows("motion, one viewer", baseline.outcome, relayed.outcome)
	bytes := byteRows(workload.Motion, 1, baseline.watched, relayed.watched)
	// The totals are judged for each frame shown, so that dropping frames saves nothing.
	share := relayed.rate / baseline.rate
	cpu[0] = cpu[0].aim("at most 2x more a frame", relayed.cpu().Seconds() <= 2*share*baseline.cpu().Seconds())
	bytes[0] = bytes[0].aim("no more a frame", float64(relayed.bytes-relayed.refinement) <= share*float64(baseline.bytes))
	return slices.Concat([]row{
		beside("Full motion at 1280x720, frames a second", "%.1f", baseline.rate, relayed.rate).aim("30", relayed.rate >= 30),
		beside("… PSNR while moving", "%.1f dB", baseline.psnr, relayed.psnr).aim("no less", math.Round(10*relayed.psnr) >= math.Round(10*baseline.psnr)),
	}, bytes, cpu)
}

// judgeMotion finds the workload's frame that each of the viewer's pictures
// shows. It returns how many distinct frames came a second, how true they
// were, and the viewer's last picture.
func judgeMotion(s *testbed, o outcome) (rate, psnr float64, last *image.RGBA) {
	viewer := s.viewers[0]
	viewer.Close() // the workload is about to play again
	frames := truthOfMotion(s)
	shown, leastError := map[int]bool{}, map[int]float64{}
	last, err := viewer.Replay(func(update load.Update, picture *rfb.Picture) {
		if update.At.Before(o.began) || update.At.After(o.ended) {
			return
		}
		img := picture.Image()
		i := nearest(frames, sketch(img))
		shown[i] = true
		if frames[i].whole != nil { // a frame that came in several updates is judged when complete
			e := meanSquare(motionPixels(img, 1), frames[i].whole)
			if earlier, ok := leastError[i]; !ok || e < earlier {
				leastError[i] = e
			}
		}
	})
	rig.Check(s, err)
	var sum float64
	for _, e := range leastError {
		sum += e
	}
	return float64(len(shown)) / o.ended.Sub(o.began).Seconds(), 10 * math.Log10(255*255*float64(len(leastError))/sum), last
}

// trueFrame is a frame of the workload as the X server holds it.
type trueFrame struct {
	sketch []byte // enough to recognise it
	whole  []byte // kept for a sample of the frames
}

// truthOfMotion plays the script again, stopping to look at each frame.
func truthOfMotion(s *testbed) []trueFrame {
	const sampleEvery = 5
	frames := make([]trueFrame, len(s.script))
	for i, action := range s.script {
		action.Do()
		img := s.xvnc.Screenshot()
		if frames[i].sketch = sketch(img); i%sampleEvery == 0 {
			frames[i].whole = motionPixels(img, 1)
		}
	}
	return frames
}

func sketch(img *image.RGBA) []byte { return motionPixels(img, 20) }

func nearest(frames []trueFrame, sketch []byte) (index int) {
	least := math.Inf(1)
	for i, frame := range frames {
		if e := meanSquare(frame.sketch, sketch); e < least {
			index, least = i, e
		}
	}
	return index
}

// motionPixels returns the R, G and B of the moving area, from pixels a step apart.
func motionPixels(img *image.RGBA, step int) []byte {
	area := workload.MotionArea
	rgb := make([]byte, 0, 3*area.Dx()*area.Dy()/(step*step))
	for y := area.Min.Y; y < area.Max.Y; y += step {
		for x := area.Min.X; x < area.Max.X; x += step {
			rgb = append(rgb, img.Pix[img.PixOffset(x, y):][:3]...)
		}
	}
	return rgb
}

func meanSquare(a, b []byte) float64 {
	var sum int
	for i := range a {
		difference := int(a[i]) - int(b[i])
		sum += difference * difference
	}
	return float64(sum) / float64(len(a))
}
