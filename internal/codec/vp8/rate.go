package vp8

import "math"

const (
	finestStep = 5
	// fineStep is worth reaching whatever the mean error, which a large flat area would flatter.
	fineStep     = 24
	largestStep  = 284  // that the format has
	coarsestStep = 8000 // at which no error is worth a bit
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
		step = clampStep(step * math.Pow(float64(o.bytes)/(aim*target), (tries+1)/2))
	}
	return step, code(step, math.MaxInt)
}

// rateControl chooses the quantiser's step for each frame.
type rateControl struct {
	step   float64 // for the next frame, if its target is the same
	target float64 // of the last frame; 0 if that was a key frame
	finest float64 // that is of use for this scene
	age    float64 // in frames, since a key frame, a cut or a leap of the target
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
		r.step *= math.Pow(r.target/target, 0.6)
		if max(r.target, target) > 2*min(r.target, target) {
			r.age = 0
		}
	}
	r.step, r.target = clampStep(max(r.step, r.finest)), target
	step, o := code.within(target, 1.8, r.step)
	if step != r.step {
		r.step, r.age = step, 0
		return
	}
	// Errors of size add up in the step, so they cancel out over time. A new scene has yet to find its step.
	r.age++
	gain := max(0.1, 0.6/math.Sqrt(r.age))
	if step > largestStep { // here the size responds slowly
		gain = 0.5
	}
	r.step, r.finest = step*math.Exp(gain*(float64(o.bytes)/target-1)), o.finestUseful(step, 0.3)
}

// finestUseful moves the step that gave an outcome towards the one that is just good enough, all the way at a pace
// of about 0.6.
func (o outcome) finestUseful(step, pace float64) float64 {
	return min(step*math.Pow(goodEnough/o.meanSquaredError, pace), fineStep)
}

// fitKey has no like frame to go by, so it codes the frame until its size is near the target.
func (r *rateControl) fitKey(target float64, macroblocks int, code attempt) {
	step, o := clampStep(150*math.Pow(target/float64(macroblocks), -0.7)), outcome{}
	for tries := 1; ; tries++ {
		step, o = code.within(target, 1, step)
		next := clampStep(max(step*float64(o.bytes)/target, o.finestUseful(step, 0.6)))
		if tries == 3 || math.Abs(math.Log(next/step)) < 0.2 {
			break
		}
		step = next
	}
	*r = rateControl{step: min(step, 2*largestStep), finest: o.finestUseful(step, 0.3)}
}

func clampStep(step float64) float64 { return min(max(step, finestStep), coarsestStep) }
