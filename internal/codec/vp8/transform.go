package vp8

// A block holds the coefficients of 4x4 pixels, row by row. They are twice those of an orthonormal transform.
// The kernels take strips: four rows of 16 pixels, which are four blocks.
type block [16]int16

const (
	// √2·cos(π/8) - 1 and √2·sin(π/8): times 2^15 for the forward transform, and 2^16 for the inverse.
	forwardCos, forwardSin = 10045, 17734
	inverseCos, inverseSin = 20091, 35468
)

// forwardPortable transforms the difference of two runs of strips.
func forwardPortable(dst []block, source, prediction []byte) {
	for i := range dst {
		var columns [16]int
		for x := range 4 {
			at := blockOffset(i) + x
			miss := func(y int) int { return 8 * (int(source[at+16*y]) - int(prediction[at+16*y])) }
			columns[x], columns[4+x], columns[8+x], columns[12+x] = forward4(miss(0), miss(1), miss(2), miss(3))
		}
		for y := 0; y < 16; y += 4 {
			a, b, c, d := forward4(columns[y], columns[y+1], columns[y+2], columns[y+3])
			dst[i][y], dst[i][y+1], dst[i][y+2], dst[i][y+3] = int16((a+8)>>4), int16((b+8)>>4), int16((c+8)>>4), int16((d+8)>>4)
		}
	}
}

func forward4(a, b, c, d int) (_, _, _, _ int) {
	times := func(v, factor int) int { return (v*factor + 1<<14) >> 15 }
	outer, inner := a-d, b-c
	return a + d + b + c, outer + times(outer, forwardCos) + times(inner, forwardSin),
		a + d - b - c, times(outer, forwardSin) - inner - times(inner, forwardCos)
}

// inversePortable adds to strips what the decoder makes of their blocks (section 14.4).
func inversePortable(pix []byte, blocks []block) {
	for i := range blocks {
		b := &blocks[i]
		var columns [16]int
		for x := range 4 {
			columns[x], columns[4+x], columns[8+x], columns[12+x] = inverse4(int(b[x]), int(b[4+x]), int(b[8+x]), int(b[12+x]))
		}
		for y := range 4 {
			var row [4]int
			row[0], row[1], row[2], row[3] = inverse4(columns[4*y], columns[4*y+1], columns[4*y+2], columns[4*y+3])
			for x, v := range row {
				p := &pix[blockOffset(i)+16*y+x]
				*p = clampByte(int(*p) + (v+4)>>3)
			}
		}
	}
}

func inverse4(a, b, c, d int) (_, _, _, _ int) {
	inner := b*inverseSin>>16 - d - d*inverseCos>>16
	outer := b + b*inverseCos>>16 + d*inverseSin>>16
	return a + c + outer, a - c + inner, a - c - inner, a + c - outer
}

// forwardMeans transforms the first coefficients of the luma blocks once more, which doubles their scale again.
func forwardMeans(dst *block, luma *[16]block) {
	var columns [16]int
	for x := range 4 {
		columns[x], columns[4+x], columns[8+x], columns[12+x] = hadamard4(int(luma[x][0]), int(luma[4+x][0]), int(luma[8+x][0]), int(luma[12+x][0]))
	}
	for y := 0; y < 16; y += 4 {
		a, b, c, d := hadamard4(columns[y], columns[y+1], columns[y+2], columns[y+3])
		dst[y], dst[y+1], dst[y+2], dst[y+3] = int16(a/2), int16(b/2), int16(c/2), int16(d/2)
	}
}

// inverseMeans undoes forwardMeans as the decoder does (section 14.3).
func inverseMeans(luma *[16]block, means *block) {
	var columns [16]int
	for x := range 4 {
		columns[x], columns[4+x], columns[8+x], columns[12+x] = hadamard4(int(means[x]), int(means[4+x]), int(means[8+x]), int(means[12+x]))
	}
	for y := 0; y < 16; y += 4 {
		a, b, c, d := hadamard4(columns[y]+3, columns[y+1], columns[y+2], columns[y+3])
		luma[y][0], luma[y+1][0], luma[y+2][0], luma[y+3][0] = int16(a>>3), int16(b>>3), int16(c>>3), int16(d>>3)
	}
}

func hadamard4(a, b, c, d int) (_, _, _, _ int) {
	return a + b + c + d, a + b - c - d, a - b - c + d, a - b + c - d
}

// surveyPortable marks each block's coefficients that exceed their thresholds, in zigzag order from the lowest bit.
// It returns the blocks with any mark.
func surveyPortable(marks []uint16, blocks []block, thresholds *block) (marked blockSet) {
	for i := range blocks {
		marks[i] = 0
		for place, at := range zigzag {
			if abs(int(blocks[i][at])) > int(thresholds[at]) {
				marks[i] |= 1 << place
			}
		}
		marked |= blockSet(bitOf(marks[i] != 0)) << i
	}
	return marked
}

// estimatePortable guesses at the score of each block of some strips, as a squared error, and returns the sum.
// A coefficient up to the knee is dropped and costs its square. One above it costs bits, which grow more slowly.
func estimatePortable(scores []int32, blocks []block, knee int) (sum int) {
	for i := range blocks {
		score := 0
		for _, c := range blocks[i] {
			size := abs(int(c))
			dropped := min(size, knee)
			score += dropped * (dropped + (size-dropped)>>1)
		}
		scores[i] = int32(score)
		sum += score
	}
	return sum
}
