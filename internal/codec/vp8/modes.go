package vp8

// How a macroblock is predicted. The first four also serve its chroma, and a block of 4x4 pixels.
const (
	flat = iota
	trueMotion
	fromAbove
	fromLeft
	byBlocks
	zeroMotion
	nearestMotion
	nearMotion
	newMotion
	splitMotion
)

// The other modes of a block, named by where its lines run.
const (
	downRight = fromLeft + 1 + iota
	steepRight
	downLeft
	steepLeft
	shallowDown
	shallowUp
	submodes
)

// lastFrameOdds are those of predicting from the last frame, and not the golden or alternate one.
const lastFrameOdds = 255

var (
	keyLumaTree = branch{byBlocks, branch{branch{flat, fromAbove}, branch{fromLeft, trueMotion}}}.paths()
	lumaTree    = branch{flat, branch{branch{fromAbove, fromLeft}, branch{trueMotion, byBlocks}}}.paths()
	chromaTree  = branch{flat, branch{fromAbove, branch{fromLeft, trueMotion}}}.paths()
	motionTree  = branch{zeroMotion, branch{nearestMotion, branch{nearMotion, branch{newMotion, splitMotion}}}}.paths()
	submodeTree = branch{flat, branch{trueMotion, branch{fromAbove, branch{
		branch{fromLeft, branch{downRight, steepRight}},
		branch{downLeft, branch{steepLeft, branch{shallowDown, shallowUp}}},
	}}}}.paths()
)

// A choice is how a macroblock is coded. Its zero value stands for one outside the picture.
type choice struct {
	submodes         [16]uint8 // unless mode is byBlocks, they repeat it in a key frame
	vector           vector
	mode, chromaMode uint8
	coded            bool // it has levels
}

func (m *choice) inter() bool { return m.mode >= zeroMotion }

// submodeContext selects the odds of a block's mode, by the modes above and to the left.
func (c *coder) submodeContext(m *choice, block int) int {
	if !c.key {
		return submodes * submodes
	}
	above, left := m, m
	if block < 4 {
		above = &c.choices[c.here-c.pitch]
	}
	if block%4 == 0 {
		left = &c.choices[c.here-1]
	}
	return submodes*int(above.submodes[(block-4)&15]) + int(left.submodes[block&12|(block-1)&3])
}

func submodeOdds(context int) []uint8 {
	if context == submodes*submodes {
		return interSubmodeOdds
	}
	return keySubmodeOdds[context*(submodes-1):]
}

var submodeCosts = func() (costs [submodes*submodes + 1][submodes]uint16) {
	for context := range costs {
		for mode := range submodes {
			costs[context][mode] = uint16(submodeTree[mode].cost(submodeOdds(context)))
		}
	}
	return costs
}()

// modePrices are what the modes of a frame add to a score.
type modePrices struct {
	emptyPrices  [2]int
	interPrice   int
	lumaPrices   [byBlocks + 1]int
	chromaPrices [byBlocks]int
}

func (p *modePrices) setModePrices(odds *model, key bool, bitPrice int) {
	// A mode that the last frame had no use for must stay within reach.
	price := func(o uint8, bit int) int { return bitPrice * bitCost(min(max(o, 16), 240), bit) }
	p.emptyPrices = [2]int{price(odds[emptySlot], 0), price(odds[emptySlot], 1)}
	p.interPrice = price(odds[interSlot], 1)
	tree, luma, chroma, intra := &lumaTree, odds[firstLumaSlot:], odds[firstChromaSlot:], price(odds[interSlot], 0)
	if key {
		tree, luma, chroma, intra = &keyLumaTree, keyLumaOdds, keyChromaOdds, 0
	}
	for mode := range p.lumaPrices {
		p.lumaPrices[mode] = intra + bitPrice*tree[mode].cost(luma)
	}
	for mode := range p.chromaPrices {
		p.chromaPrices[mode] = bitPrice * chromaTree[mode].cost(chroma)
	}
}

// putModes records a macroblock's header (section 19.3).
func (c *coder) putModes(m *choice) {
	r := &c.modes
	if !c.plain {
		r.put(emptySlot, bitOf(!m.coded))
	}
	switch {
	case c.key:
		r.putFixedPath(keyLumaTree[m.mode], keyLumaOdds)
		c.putSubmodes(m)
		r.putFixedPath(chromaTree[m.chromaMode], keyChromaOdds)
	case m.inter():
		r.put(interSlot, 1)
		r.put(lastFrameOdds, 0)
		r.putFixedPath(motionTree[m.mode], c.nearby.odds[:])
		if m.mode == newMotion {
			r.putVector(m.vector.minus(c.nearby.base))
		}
	default:
		r.put(interSlot, 0)
		r.putPath(lumaTree[m.mode], firstLumaSlot)
		c.putSubmodes(m)
		r.putPath(chromaTree[m.chromaMode], firstChromaSlot)
	}
}

func (c *coder) putSubmodes(m *choice) {
	if m.mode == byBlocks {
		for block, mode := range m.submodes {
			c.modes.putFixedPath(submodeTree[mode], submodeOdds(c.submodeContext(m, block)))
		}
	}
}
