package vp8

import "math"

const (
	finestStep   = 5
	largestStep  = 284  // that the format has
	coarsestStep = 8000 // at which no error is worth a bit
	// goodEnough is the mean squared error of 46 dB.
	goodEnough0 = 1.63
	// ceiling is the largest frame that is let through, as a multiple of its target.
	ceiling = 2.4
)

// An outcome is what came of coding a frame.
type outcome struct {
	bytes            int
	meanSquaredError float64
}

// An attempt codes the frame at a step. Once the frame is over the limit, it may give up with a guess at its bytes.
type attempt func(step float64, limit int) outcome

// within codes a frame at the given step, or at a coarser one if that is needed to stay under the ceiling.
// Then it aims at the given multiple of the target.
func (code attempt) within(target, aim, step float64) (float64, outcome) {
	limit := int(ceiling * target)
	for tries := 1.0; step < coarsestStep; tries++ {
		o := code(step, limit)
		if o.bytes <= limit {
			return step, o
		}
		step = clampStep(step * math.Pow(float64(o.bytes)/(aim*target), tries*tune[29]))
	}
	return step, code(step, math.MaxInt)
}

// rateControl chooses the quantiser's step for each frame.
type rateControl struct {
	step   float64 // for the next frame, if its target is the same
	target float64 // of the last frame; 0 if that was a key frame
	age    float64 // in frames, since a key frame or a cut
}

// fit makes attempts until the last gives a frame that may be sent.
func (r *rateControl) fit(bytes int, key bool, macroblocks int, code attempt) {
	if key {
		r.fitKey(float64(bytes), macroblocks, code)
	} else {
		r.fitInter(float64(bytes), code)
	}
}

func (r *rateControl) fitInter(target float64, code attempt) {
	if r.target > 0 {
		r.step = clampStep(r.step * math.Pow(r.target/target, 0.6))
	}
	r.target = target
	step, o := code.within(target, 1.7, r.step)
	if step != r.step {
		r.step, r.age = step, 0
		return
	}
	// Errors of size add up in the step, so they cancel out over time. A new scene has yet to find its step.
	r.age++
	gain := max(tune[7], tune[18]/math.Sqrt(r.age))
	if step > largestStep {
		gain = 0.5
	}
	change := gain * (float64(o.bytes)/target - 1)
	r.step = clampStep(step * math.Exp(max(change, min(o.room()/2, 0))))
}

// room is the logarithm of the change of step that would make the frame just good enough.
func (o outcome) room() float64 { return 0.6 * math.Log(goodEnough/o.meanSquaredError) }

// fitKey has no like frame to go by, so it codes the frame until its size is near the target.
func (r *rateControl) fitKey(target float64, macroblocks int, code attempt) {
	step := clampStep(150 * math.Pow(target/float64(macroblocks), -0.7))
	for tries := 1; ; tries++ {
		var o outcome
		step, o = code.within(target, 1, step)
		change := max(math.Log(float64(o.bytes)/target), min(o.room(), 0))
		next := clampStep(step * math.Exp(change))
		if tries == 3 || math.Abs(math.Log(next/step)) < 0.2 {
			break
		}
		step = next
	}
	*r = rateControl{step: min(step, 2*largestStep)}
}

func clampStep(step float64) float64 { return min(max(step, finestStep), coarsestStep) }
