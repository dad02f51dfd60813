package jpeg

// These kernels follow the 16-bit arithmetic of transform_amd64.s step for step.

const pairWidth = 16

// The components, in the file's order.
const (
	luma = iota
	blue
	red
)

// pair is two blocks side by side, a row of both to a vector register. The assembly knows this layout.
type pair struct {
	// rows holds samples, centred on zero and doubled to keep a bit of their fraction. After transform it holds
	// quantised coefficients, each block transposed.
	rows [8][pairWidth]int16
	// zeros[row/2][side][row%2] has a bit set for each coefficient that is zero.
	zeros [4][2][2]uint8
	_     [16]byte // keeps the next pair's rows from straddling cache lines
}

type planes [3]pair

// Fractions of 1<<15. Those for colour are twice JFIF's weights.
const (
	redInLuma  = 19595 // 0.598
	blueInLuma = 7471  // 0.228
	redInBlue  = 11058 // 0.337472
	blueInRed  = 5329  // 0.162624
	quarter    = 8192
	cos4       = 23170 // cos(4π/16)
	cos6       = 12540 // cos(6π/16)
	cos2Less6  = 17734 // cos(2π/16) - cos(6π/16)
	cos2Plus6  = 10045 // cos(2π/16) + cos(6π/16) - 1
)

// times multiplies by a fraction and rounds, as VPMULHRSW does.
func times(v int16, fraction int32) int16 { return int16((int32(v)*fraction + 1<<14) >> 15) }

// convertPortable turns 8 rows of 16 pixels into Y, Cb and Cr. Working from differences to green keeps greys exact.
func convertPortable(dst *planes, pix []uint32, stride int) {
	for y := range 8 {
		for x, p := range (*[pairWidth]uint32)(pix[y*stride:]) {
			g := int16(uint8(p >> 8))
			r, b := int16(uint8(p>>16))-g, int16(uint8(p))-g
			dst[luma].rows[y][x] = 2*g - 256 + times(r, redInLuma) + times(b, blueInLuma)
			dst[blue].rows[y][x] = b - times(r, redInBlue)
			dst[red].rows[y][x] = r - times(b, blueInRed)
		}
	}
}

// halveChromaPortable averages the chroma of 16x16 pixels into upper[blue]: Cb on the left, Cr on the right.
func halveChromaPortable(upper, lower *planes) {
	for y := range 8 {
		half := [2]*planes{upper, lower}[y/4]
		var row [pairWidth]int16
		for x := range row {
			rows, left := half[blue+x/8].rows[y%4*2:], x%8*2
			row[x] = times(rows[0][left]+rows[0][left+1]+rows[1][left]+rows[1][left+1], quarter)
		}
		upper[blue].rows[y] = row
	}
}

// transformPortable replaces samples by quantised coefficients.
func transformPortable(p *pair, q *quantiser) {
	var turned [8][pairWidth]int16
	transformColumns(&p.rows)
	for y := range 8 {
		for x := range 8 {
			turned[x][y], turned[x][8+y] = p.rows[y][x], p.rows[y][8+x]
		}
	}
	transformColumns(&turned)
	for y := range 8 {
		var zeros uint32
		for x, c := range &turned[y] {
			sign := c >> 15
			size := uint32(2*uint16((c^sign)-sign) + q.rows[y].half[x])
			size = (size * uint32(q.rows[y].reciprocal[x]) >> 16) * uint32(q.rows[y].shift[x]) >> 16
			p.rows[y][x] = (int16(size) ^ sign) - sign
			zeros |= (size - 1) >> 31 << x
		}
		p.zeros[y/2][0][y%2], p.zeros[y/2][1][y%2] = uint8(zeros), uint8(zeros>>8)
	}
}

// transformColumns is the five-multiplication DCT of Arai, Agui and Nakajima. It leaves each frequency scaled by
// gain, which the quantiser takes out. After both passes no value passes ±26,000.
func transformColumns(r *[8][pairWidth]int16) {
	for x := range pairWidth {
		s0, s1, s2, s3 := r[0][x]+r[7][x], r[1][x]+r[6][x], r[2][x]+r[5][x], r[3][x]+r[4][x]
		d0, d1, d2, d3 := r[0][x]-r[7][x], r[1][x]-r[6][x], r[2][x]-r[5][x], r[3][x]-r[4][x]

		outer, inner, slope := s0+s3, s1+s2, s0-s3
		turn := times(s1-s2+slope, cos4)
		r[0][x], r[4][x], r[2][x], r[6][x] = outer+inner, outer-inner, slope+turn, slope-turn

		low, middle, high := d3+d2, times(d2+d1, cos4), d1+d0
		shared := times(low-high, cos6)
		low, high = times(low, cos2Less6)+shared, times(high, cos2Plus6)+high+shared
		r[1][x], r[7][x], r[5][x], r[3][x] = d0+middle+high, d0+middle-high, d0-middle+low, d0-middle-low
	}
}
