package vp8

import "math"

const (
	finestStep   = 5
	coarsestStep = 20000 // at which no error is worth a bit
	// goodEnough is the mean squared error of 46 dB.
	goodEnough = 1.63
	// ceiling is the largest frame that is let through, as a multiple of its target.
	ceiling = 2.4
)

// An outcome is what came of coding a frame.
type outcome struct {
	bytes            int
	meanSquaredError float64
}

// rateControl chooses the quantiser's step for each frame.
type rateControl struct {
	step   float64 // for the next frame, if its target is the same
	target float64 // of the last frame that was not a key frame
}

// fit calls code until it gives a frame that may be sent.
func (r *rateControl) fit(bytes int, key bool, macroblocks int, code func(step float64) outcome) {
	target := float64(bytes)
	if key {
		r.fitKey(target, macroblocks, code)
		return
	}
	if r.target > 0 {
		r.step *= math.Pow(r.target/target, 0.6)
	}
	r.target = target
	step := clampStep(r.step)
	o := code(step)
	for tries := 1.0; float64(o.bytes) > ceiling*target && step < coarsestStep; tries++ {
		step = clampStep(step * math.Pow(float64(o.bytes)/(1.8*target), 0.7*tries))
		o = code(step)
	}
	// Errors of size add up in the step, so they cancel out over time.
	excess := float64(o.bytes)/target - 1
	change := tune[7] * excess * (1 + tune[18]*excess*excess)
	change = max(change, min(0.3*math.Log(goodEnough/o.meanSquaredError), 0))
	r.step = clampStep(step * math.Exp(change))
	if r.step > 300 && excess < -0.5 {
		r.step = math.Sqrt(300 * r.step)
	}
}

// fitKey has no like frame to go by, so it codes the frame until its size is near the target.
func (r *rateControl) fitKey(target float64, macroblocks int, code func(step float64) outcome) {
	step := clampStep(150 * math.Pow(target/float64(macroblocks), -0.7))
	for tries := 1.0; ; tries++ {
		o := code(step)
		ratio := float64(o.bytes) / target
		next := clampStep(step * max(math.Pow(ratio, max(1, tries/2)), min(math.Sqrt(goodEnough/o.meanSquaredError), 1)))
		if near := math.Abs(math.Log(next/step)) < 0.2; next == step || ratio <= ceiling && (near || tries >= 3) {
			break
		}
		step = next
	}
	r.step, r.target = min(step, 300), 0
}

func clampStep(step float64) float64 { return min(max(step, finestStep), coarsestStep) }
