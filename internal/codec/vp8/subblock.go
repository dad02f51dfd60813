package vp8

import (
	"encoding/binary"
	"math"
)

// A rim is the pixels around a block, from the bottom of its left side, over the corner, to four past its top right.
// Both ends are doubled.
type rim [16]byte

const (
	rimCorner = 5
	rimAbove  = 6
)

// A lineup is three strips in which block n is for mode n.
type lineup [3 * 64]byte

// blockOffset returns the first pixel of a block in a run of strips.
func blockOffset(n int) int { return n/4*64 + n%4*4 }

// Most modes take each pixel from a smoothed rim (section 12.3). A digit is the place on which a mean of three pixels
// is centred; a capital letter, counted from A, is the first of two.
var directions = [submodes]string{
	fromAbove:   "6789 6789 6789 6789",
	fromLeft:    "4444 3333 2222 1111",
	downRight:   "5678 4567 3456 2345",
	steepRight:  "FGHI 5678 4FGH 3567",
	downLeft:    "789a 89ab 9abc abcd",
	steepLeft:   "GHIJ 789a HIJb 89ac",
	shallowDown: "E567 D4E5 C3D4 B2C3",
	shallowUp:   "D3C2 C2B1 B1AA AAAA",
	flat:        "ffff ffff ffff ffff", // the last place holds the mean of the sides
}

// picks say for each pixel of a lineup which mean of three it is, or which mean of two. The other is noPick.
var picks = func() (p struct{ ofThree, ofTwo lineup }) {
	fill(p.ofThree[:], noPick)
	fill(p.ofTwo[:], noPick)
	for mode, places := range directions {
		for i, place := range []byte(places) {
			switch at := blockOffset(mode) + i/5*16 + i%5; {
			case place >= 'a':
				p.ofThree[at] = place - 'a' + 10
			case place >= 'A':
				p.ofTwo[at] = place - 'A'
			case place >= '0':
				p.ofThree[at] = place - '0'
			}
		}
	}
	return p
}()

const noPick = 0x80

// lineUpPortable predicts in every mode the block at the start of a window. Beyond is the offset of the four pixels
// past its top right.
func lineUpPortable(dst *lineup, w window, beyond int) {
	var r, ofThree, ofTwo rim
	copy(r[rimCorner:rimAbove+4], w.pix[w.at-w.stride-1:])
	copy(r[rimAbove+4:], w.pix[beyond:][:4])
	sum := 4
	for i := range 4 {
		r[rimCorner-1-i] = w.pix[w.at-1+i*w.stride]
		sum += int(r[rimCorner-1-i]) + int(r[rimAbove+i])
	}
	r[0], r[14] = r[1], r[13]
	for i := range 14 {
		ofTwo[i] = byte((int(r[i]) + int(r[i+1]) + 1) / 2)
		ofThree[i+1] = byte((int(r[i]) + 2*int(r[i+1]) + int(r[i+2]) + 2) / 4)
	}
	ofThree[15] = byte(sum / 8)
	for i := range dst {
		if dst[i] = 0; picks.ofThree[i] != noPick {
			dst[i] = ofThree[picks.ofThree[i]]
		} else if picks.ofTwo[i] != noPick {
			dst[i] = ofTwo[picks.ofTwo[i]]
		}
	}
	for i := range 16 {
		dst[blockOffset(trueMotion)+i/4*16+i%4] = clampByte(int(r[rimAbove+i%4]) + int(r[rimCorner-1-i/4]) - int(r[rimCorner]))
	}
}

// repeatPortable copies a block from rows of 16 to every place of a lineup.
func repeatPortable(dst *lineup, rows []byte) {
	for i := 0; i < len(dst); i += 4 {
		copy(dst[i:i+4], rows[i&48:])
	}
}

// codeByBlocks predicts and codes the luma a block at a time, straight into the frame, since each block is predicted
// from those before it. It returns the score, or the limit as soon as it is not on course to stay under that.
func (c *coder) codeByBlocks(t *trial, limit int) int {
	q, luma := &c.quantisers.kinds[lumaBlock], c.current.luma(c.at)
	t.mode = byBlocks
	t.withLevels &= chromaBlocks
	score := c.lumaPrices[byBlocks]
	predictions := &c.predictions
	for i := range 16 {
		if score+c.bits(16-i) >= limit || i >= 4 && score >= limit/16*(i+3) {
			return limit
		}
		w := luma.moved(i%4*4, i/4*4)
		beyond := w.at - w.stride + 4
		if i%4 == 3 {
			beyond = luma.at - w.stride + 16
		}
		lineUp(predictions, w, beyond)
		mode, price := c.chooseSubmode(t, i)
		t.submodes[i] = uint8(mode)

		b, l := &c.blocks[mode], &t.levels[i]
		survey(c.marks[:1], c.blocks[mode:mode+1], &q.thresholds)
		score += price + coefficientWeight*energy(b) + q.quantise(l, b, c.marks[0], c.neighbours.context(t.withLevels, i))
		if l.places != 0 {
			*b = block{}
			t.withLevels |= 1 << i
			q.restore(b, l)
			inverse(predictions[mode/4*64:][:64], c.blocks[mode&^3:][:4])
		}
		for y, from := 0, predictions[blockOffset(mode):]; y < 4; y++ {
			binary.LittleEndian.PutUint32(w.pix[w.at+y*w.stride:], binary.LittleEndian.Uint32(from[16*y:]))
		}
	}
	return score
}

// chooseSubmode picks from the lineup of predictions for a block. It leaves what each misses in c.blocks.
func (c *coder) chooseSubmode(t *trial, block int) (mode, price int) {
	repeat(&c.repeated, c.tile[blockOffset(block):])
	c.estimate(c.repeated[:], c.predictions[:])
	costs, best := &submodeCosts[c.submodeContext(&t.choice, block)], math.MaxInt
	for mode, cost := range costs {
		best = min(best, (coefficientWeight*int(c.estimates[mode])+c.bitPrice*int(cost))<<4|mode)
	}
	return best & 15, c.bitPrice * int(costs[best&15])
}

func energyPortable(b *block) (sum int) {
	for _, c := range b {
		sum += int(c) * int(c)
	}
	return sum
}
