package vp8

import "golang.org/x/sys/cpu"

var useAVX2 = cpu.X86.HasAVX2

func convert(dst *tile, pix []uint32, stride int) {
	if useAVX2 {
		convertAVX2(dst, &pix[0], stride)
	} else {
		convertPortable(dst, pix, stride)
	}
}

func gather(dst []byte, w window) {
	if useAVX2 {
		gatherAVX2(&dst[0], len(dst), &w.pix[w.at], w.half, w.stride)
	} else {
		gatherPortable(dst, w)
	}
}

func scatter(src []byte, w window) {
	if useAVX2 {
		scatterAVX2(&src[0], len(src), &w.pix[w.at], w.half, w.stride)
	} else {
		scatterPortable(src, w)
	}
}

func blendAcross(dst []byte, w window, t *taps) {
	if useAVX2 {
		blendAcrossAVX2(&dst[0], len(dst), &w.pix[w.at], w.half, w.stride, t)
	} else {
		blendAcrossPortable(dst, w, t)
	}
}

func blendDown(dst []byte, w window, t *taps) {
	if useAVX2 {
		blendDownAVX2(&dst[0], len(dst), &w.pix[w.at], w.half, w.stride, t)
	} else {
		blendDownPortable(dst, w, t)
	}
}

func predictFromLeft(dst []byte, w window, side int, sloped bool) {
	if useAVX2 {
		predictFromLeftAVX2(&dst[0], len(dst), &w.pix[w.at], w.half, w.stride, side, sloped)
	} else {
		predictFromLeftPortable(dst, w, side, sloped)
	}
}

func lineUp(dst *lineup, w window, beyond int) {
	if useAVX2 {
		lineUpAVX2(dst, &w.pix[w.at], w.stride, &w.pix[beyond])
	} else {
		lineUpPortable(dst, w, beyond)
	}
}

func repeat(dst *lineup, rows []byte) {
	if useAVX2 {
		repeatAVX2(dst, &rows[0])
	} else {
		repeatPortable(dst, rows)
	}
}

func squaredError(a, b []byte) int {
	if useAVX2 {
		return squaredErrorAVX2(&a[0], &b[0], len(a))
	}
	return squaredErrorPortable(a, b)
}

func absoluteError(t *tile, w window) int {
	if useAVX2 {
		return absoluteErrorAVX2(t, &w.pix[w.at], w.stride)
	}
	return absoluteErrorPortable(t, w)
}

func forward(dst []block, source, prediction []byte) {
	if useAVX2 {
		forwardAVX2(&dst[0], len(dst), &source[0], &prediction[0])
	} else {
		forwardPortable(dst, source, prediction)
	}
}

func inverse(pix []byte, blocks []block) {
	if useAVX2 {
		inverseAVX2(&pix[0], &blocks[0], len(blocks))
	} else {
		inversePortable(pix, blocks)
	}
}

func survey(marks []uint16, blocks []block, thresholds *block) blockSet {
	if useAVX2 {
		return surveyAVX2(&marks[0], &blocks[0], len(blocks), thresholds)
	}
	return surveyPortable(marks, blocks, thresholds)
}

func estimate(scores []int32, blocks []block, knee int) int {
	if useAVX2 {
		return estimateAVX2(&scores[0], &blocks[0], len(blocks), knee)
	}
	return estimatePortable(scores, blocks, knee)
}

func energy(b *block) int {
	if useAVX2 {
		return energyAVX2(b)
	}
	return energyPortable(b)
}

func filterLeft(w window, l *edgeLimits) {
	if useAVX2 {
		filterLeftAVX2(&w.pix[w.at], w.half, w.stride, l)
	} else {
		filterLeftPortable(w, l)
	}
}

func filterTop(w window, l *edgeLimits) {
	if useAVX2 {
		filterTopAVX2(&w.pix[w.at], w.half, w.stride, l)
	} else {
		filterTopPortable(w, l)
	}
}

//go:noescape
func convertAVX2(dst *tile, pix *uint32, stride int)

//go:noescape
func gatherAVX2(dst *byte, n int, at *byte, half, stride int)

//go:noescape
func scatterAVX2(src *byte, n int, at *byte, half, stride int)

//go:noescape
func blendAcrossAVX2(dst *byte, n int, at *byte, half, stride int, t *taps)

//go:noescape
func blendDownAVX2(dst *byte, n int, at *byte, half, stride int, t *taps)

//go:noescape
func predictFromLeftAVX2(dst *byte, n int, at *byte, half, stride, side int, sloped bool)

//go:noescape
func lineUpAVX2(dst *lineup, at *byte, stride int, beyond *byte)

//go:noescape
func repeatAVX2(dst *lineup, rows *byte)

//go:noescape
func squaredErrorAVX2(a, b *byte, n int) int

//go:noescape
func absoluteErrorAVX2(t *tile, at *byte, stride int) int

//go:noescape
func forwardAVX2(dst *block, n int, source, prediction *byte)

//go:noescape
func inverseAVX2(pix *byte, blocks *block, n int)

//go:noescape
func surveyAVX2(marks *uint16, blocks *block, n int, thresholds *block) blockSet

//go:noescape
func estimateAVX2(scores *int32, blocks *block, n, knee int) int

//go:noescape
func energyAVX2(b *block) int

//go:noescape
func filterLeftAVX2(at *byte, half, stride int, l *edgeLimits)

//go:noescape
func filterTopAVX2(at *byte, half, stride int, l *edgeLimits)
