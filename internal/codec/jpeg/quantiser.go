package jpeg

import (
	"math"
	"sync/atomic"
)

// The example tables of ITU-T T.81, annex K.1, which libjpeg takes as quality 50.
var (
	lumaSteps = [8][8]int{
		{16, 11, 10, 16, 24, 40, 51, 61},
		{12, 12, 14, 19, 26, 58, 60, 55},
		{14, 13, 16, 24, 40, 57, 69, 56},
		{14, 17, 22, 29, 51, 87, 80, 62},
		{18, 22, 37, 56, 68, 109, 103, 77},
		{24, 35, 55, 64, 81, 104, 113, 92},
		{49, 64, 78, 87, 103, 121, 120, 101},
		{72, 92, 95, 98, 112, 100, 103, 99},
	}
	chromaSteps = [8][8]int{
		{17, 18, 24, 47, 99, 99, 99, 99},
		{18, 21, 26, 66, 99, 99, 99, 99},
		{24, 26, 56, 99, 99, 99, 99, 99},
		{47, 66, 99, 99, 99, 99, 99, 99},
		{99, 99, 99, 99, 99, 99, 99, 99},
		{99, 99, 99, 99, 99, 99, 99, 99},
		{99, 99, 99, 99, 99, 99, 99, 99},
		{99, 99, 99, 99, 99, 99, 99, 99},
	}
)

// frequency names a coefficient: u across, v down.
type frequency struct{ u, v int }

// zigzag is the order in which a file lists a block's coefficients.
var zigzag = func() (order []frequency) {
	for diagonal := range 15 {
		for i := max(0, diagonal-7); i <= min(diagonal, 7); i++ {
			if diagonal%2 == 0 {
				order = append(order, frequency{i, diagonal - i})
			} else {
				order = append(order, frequency{diagonal - i, i})
			}
		}
	}
	return order
}()

// divisors divide a row of coefficients, rounding to nearest, by two multiplications that each drop 16 bits:
// (2*|c| + half) * reciprocal * shift.
type divisors struct{ half, reciprocal, shift [pairWidth]uint16 }

type quantiser struct {
	rows  [8]divisors // first, for the assembly
	steps [64]uint8   // as the file lists them
}

type quantisers struct{ luma, chroma quantiser }

var quantisersByQuality [101]atomic.Pointer[quantisers]

func quantisersFor(quality int) *quantisers {
	quality = min(max(quality, 1), 100)
	if q := quantisersByQuality[quality].Load(); q != nil {
		return q
	}
	percent := 200 - 2*quality
	if quality < 50 {
		percent = 5000 / quality
	}
	q := &quantisers{newQuantiser(&lumaSteps, percent), newQuantiser(&chromaSteps, percent)}
	quantisersByQuality[quality].Store(q)
	return q
}

func newQuantiser(steps *[8][8]int, percent int) (q quantiser) {
	for i, f := range zigzag {
		q.steps[i] = uint8(min(max((steps[f.v][f.u]*percent+50)/100, 1), 255))
		// Samples are doubled, and so is |c|; the two passes multiply by 8 besides their gains.
		divisor := 2 * 2 * 8 * gain(f.u) * gain(f.v) * float64(q.steps[i])
		bits := math.Ilogb(divisor - 0.25) // the most that keep the reciprocal within 16 bits
		row := &q.rows[f.u]
		for _, x := range [2]int{f.v, 8 + f.v} {
			row.half[x] = uint16(math.Round(divisor / 2))
			row.reciprocal[x] = uint16(min(math.Ceil(math.Ldexp(1/divisor, 16+bits)), math.MaxUint16))
			row.shift[x] = 1 << (16 - bits)
		}
	}
	return q
}

// gain is the factor that transformColumns leaves on frequency k.
func gain(k int) float64 {
	if k%4 == 0 {
		return 1
	}
	return math.Sqrt2 * math.Cos(float64(k)*math.Pi/16)
}
