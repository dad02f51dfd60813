//go:build !amd64

package vp8

func convert(dst *tile, pix []uint32, stride int) { convertPortable(dst, pix, stride) }

func gather(dst []byte, w window) { gatherPortable(dst, w) }

func scatter(src []byte, w window) { scatterPortable(src, w) }

func blendAcross(dst []byte, w window, t *taps) { blendAcrossPortable(dst, w, t) }

func blendDown(dst []byte, w window, t *taps) { blendDownPortable(dst, w, t) }

func predictFromLeft(dst []byte, w window, side int, sloped bool) {
	predictFromLeftPortable(dst, w, side, sloped)
}

func lineUp(dst *lineup, w window, beyond int) { lineUpPortable(dst, w, beyond) }

func repeat(dst *lineup, rows []byte) { repeatPortable(dst, rows) }

func squaredError(a, b []byte) int { return squaredErrorPortable(a, b) }

func absoluteError(t *tile, w window) int { return absoluteErrorPortable(t, w) }

func forward(dst []block, source, prediction []byte) { forwardPortable(dst, source, prediction) }

func inverse(pix []byte, blocks []block) { inversePortable(pix, blocks) }

func survey(marks []uint16, blocks []block, thresholds *block) blockSet {
	return surveyPortable(marks, blocks, thresholds)
}

func estimate(scores []int32, blocks []block, knee int) int {
	return estimatePortable(scores, blocks, knee)
}

func energy(b *block) int { return energyPortable(b) }

func filterLeft(w window, l *edgeLimits) { filterLeftPortable(w, l) }

func filterTop(w window, l *edgeLimits) { filterTopPortable(w, l) }
