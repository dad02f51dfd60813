package vp8

// A model holds the odds of every kind of decision, each in its slot. The first 256 slots hold their own numbers, for
// decisions whose odds are fixed. A frame's header may change the others, and they last until the next key frame.
type model [slots]uint8

const (
	tokenNodes  = 11
	tokenSlots  = blockKinds * 8 * 3 * tokenNodes
	vectorSlots = 19

	firstTokenSlot  = 256
	firstVectorSlot = firstTokenSlot + tokenSlots
	firstLumaSlot   = firstVectorSlot + 2*vectorSlots
	firstChromaSlot = firstLumaSlot + 4
	emptySlot       = firstChromaSlot + 3 // the macroblock has no coefficients
	interSlot       = emptySlot + 1       // it is predicted from the last frame
	slots           = 2048                // a power of two spares checks of bounds
)

var defaultModel = func() (m model) {
	for i := range firstTokenSlot {
		m[i] = uint8(i)
	}
	copy(m[firstTokenSlot:], defaultTokenOdds[:])
	copy(m[firstVectorSlot:], defaultVectorOdds[:])
	copy(m[firstLumaSlot:], defaultLumaOdds)
	copy(m[firstChromaSlot:], defaultChromaOdds)
	m[emptySlot], m[interSlot] = evenOdds, evenOdds
	return m
}()

// A decision is a slot, times two, plus a bit.
type decision uint16

// A path leads through a tree to a symbol. Its slots count from the tree's first.
type path []decision

func (p path) cost(odds []uint8) (sum int) {
	for _, d := range p {
		sum += bitCost(odds[d>>1], int(d&1))
	}
	return sum
}

// A branch is a node of a tree: each side is a branch or a symbol. Nodes take slots in the order of reading.
type branch [2]any

// paths returns the path to each symbol.
func (b branch) paths() (all [16]path) {
	var next decision
	var walk func(node any, p path)
	walk = func(node any, p path) {
		switch node := node.(type) {
		case int:
			all[node] = p
		case branch:
			slot := next
			next++
			for bit, side := range node {
				walk(side, append(p[:len(p):len(p)], 2*slot+decision(bit)))
			}
		}
	}
	walk(b, nil)
	return all
}

// A record keeps decisions until their odds are known.
type record []decision

func (r *record) put(slot, bit int) { *r = append(*r, decision(2*slot+bit)) }

func (r *record) putFlag(set bool) { r.put(evenOdds, bitOf(set)) }

func (r *record) putNumber(value, bits int) {
	for i := bits - 1; i >= 0; i-- {
		r.put(evenOdds, value>>i&1)
	}
}

// putOptional puts a signed number that is often 0.
func (r *record) putOptional(value, bits int) {
	if r.putFlag(value != 0); value != 0 {
		r.putNumber(abs(value), bits)
		r.putFlag(value < 0)
	}
}

func (r *record) putPath(p path, firstSlot int) {
	for _, d := range p {
		*r = append(*r, d+decision(2*firstSlot))
	}
}

func (r *record) putFixedPath(p path, odds []uint8) {
	for _, d := range p {
		r.put(int(odds[d>>1]), int(d&1))
	}
}

// A tally counts each decision.
type tally [2 * slots]uint32

func (t *tally) add(r record) {
	for _, d := range r {
		t[d%(2*slots)]++
	}
}

// bestOdds returns the odds that suit a slot's decisions.
func (t *tally) bestOdds(slot int) uint8 {
	zeros, ones := int(t[2*slot]), int(t[2*slot+1])
	return uint8(min(max((256*zeros+evenOdds+(zeros+ones)/2)/(zeros+ones+1), 1), 255))
}

func (t *tally) cost(slot int, odds uint8) int {
	return int(t[2*slot])*bitCost(odds, 0) + int(t[2*slot+1])*bitCost(odds, 1)
}

// saving is what a slot's decisions gain by a change of odds.
func (t *tally) saving(slot int, from, to uint8) int { return t.cost(slot, from) - t.cost(slot, to) }

// leastBytes is what the decisions would take with the best odds.
func (t *tally) leastBytes() int {
	sum := 0
	for slot := range interSlot + 1 {
		sum += t.cost(slot, t.bestOdds(slot))
	}
	return sum / (8 * oneBit)
}
