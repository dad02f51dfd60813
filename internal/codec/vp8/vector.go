package vp8

// A vector says where in the last frame a macroblock comes from, in quarters of a pixel.
type vector struct{ x, y int16 }

// maxDifference is the most that a new vector can differ from its base, each way.
const maxDifference = 1023

func (v vector) plus(o vector) vector  { return vector{v.x + o.x, v.y + o.y} }
func (v vector) minus(o vector) vector { return vector{v.x - o.x, v.y - o.y} }

// bounds hold the vectors from least to most, both included.
type bounds struct{ least, most vector }

func (b bounds) clamp(v vector) vector {
	return vector{min(max(v.x, b.least.x), b.most.x), min(max(v.y, b.least.y), b.most.y)}
}

// nearby is what the decoder derives from a macroblock's neighbours (section 16.3).
type nearby struct {
	nearest, near vector
	base          vector   // from which a new vector is counted
	odds          [4]uint8 // for motionTree
	bounds        bounds   // up to a macroblock outside the picture
}

func (c *coder) findNearby() {
	var found [4]vector // the first is zero
	var votes [4]int
	n := 0
	for i, offset := range [3]int{c.pitch, 1, c.pitch + 1} {
		m, weight := &c.choices[c.here-offset], 2-i/2
		switch {
		case !m.inter():
		case m.vector == vector{}:
			votes[0] += weight
		default:
			if m.vector != found[n] {
				n++
				found[n] = m.vector
			}
			votes[n] += weight
		}
	}
	if n == 3 && found[3] == found[1] {
		votes[1]++
	}
	if votes[2] > votes[1] {
		votes[1], votes[2], found[1], found[2] = votes[2], votes[1], found[2], found[1]
	}
	if votes[1] >= votes[0] {
		found[0] = found[1]
	}
	reach := func(macroblocks int) int16 { return int16(64 * min(macroblocks, 64)) } // the cap keeps sums within 16 bits
	b := bounds{vector{-reach(c.at.X + 1), -reach(c.at.Y + 1)}, vector{reach(c.grid.X - c.at.X), reach(c.grid.Y - c.at.Y)}}
	c.nearby = nearby{
		b.clamp(found[1]), b.clamp(found[2]), b.clamp(found[0]),
		[4]uint8{motionOdds[votes[0]][0], motionOdds[votes[1]][1], motionOdds[votes[2]][2], motionOdds[0][3]}, b,
	}
}

var shortTree = branch{branch{branch{0, 1}, branch{2, 3}}, branch{branch{4, 5}, branch{6, 7}}}.paths()

// vectorPaths spell the size of either part of a vector (section 17.1).
var vectorPaths = func() (all [maxDifference + 1]path) {
	const firstShortSlot, firstLongSlot = 2, 9
	for size := range all {
		var r record
		if r.put(0, bitOf(size >= 8)); size < 8 {
			r.putPath(shortTree[size], firstShortSlot)
		} else {
			for _, i := range []int{0, 1, 2, 9, 8, 7, 6, 5, 4, 3} {
				if i != 3 || size >= 16 { // else it must be set
					r.put(firstLongSlot+i, size>>i&1)
				}
			}
		}
		all[size] = path(r)
	}
	return all
}()

func (r *record) putVector(v vector) {
	const signSlot = 1
	for i, part := range [2]int16{v.y, v.x} {
		first := firstVectorSlot + i*vectorSlots
		if r.putPath(vectorPaths[abs(int(part))], first); part != 0 {
			r.put(first+signSlot, bitOf(part < 0))
		}
	}
}

// vectorCosts go by the size of the vertical part, and of the horizontal part.
type vectorCosts struct {
	parts [2][maxDifference + 1]uint16
	odds  [2 * vectorSlots]uint8
}

func (c *vectorCosts) set(m *model) {
	odds := [2 * vectorSlots]uint8(m[firstVectorSlot:])
	if odds == c.odds {
		return
	}
	c.odds = odds
	for i := range c.parts {
		for size, p := range &vectorPaths {
			c.parts[i][size] = uint16(p.cost(odds[i*vectorSlots:]) + oneBit*min(size, 1))
		}
	}
}

func (c *vectorCosts) of(v vector) int {
	return int(c.parts[0][abs(int(v.y))&maxDifference]) + int(c.parts[1][abs(int(v.x))&maxDifference])
}
