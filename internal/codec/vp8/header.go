package vp8

import "encoding/binary"

// maxFirstPartition is the most bytes that a frame's header and modes may take.
const maxFirstPartition = 1<<19 - 1

// write fits the odds to what was recorded, and returns the frame (section 9), or nil if its modes take too much room.
func (c *coder) write() []byte {
	c.putHeader()
	c.narrowings.set(&c.odds)
	out := append(c.out[:0], 0, 0, 0)
	if c.key {
		out = append(out, 0x9d, 0x01, 0x2a)
		out = binary.LittleEndian.AppendUint16(out, uint16(c.size.X))
		out = binary.LittleEndian.AppendUint16(out, uint16(c.size.Y))
	}
	first := newBitWriter(out)
	first.putAll(c.header, &c.narrowings)
	first.putAll(c.modes, &c.narrowings)
	second := newBitWriter(first.finish())
	length := len(second.out) - len(out)
	if length > maxFirstPartition {
		return nil
	}
	second.putAll(c.tokens, &c.narrowings)
	c.out = second.finish()
	const shown = 1 << 4
	tag := length<<5 | shown | bitOf(!c.key)
	c.out[0], c.out[1], c.out[2] = byte(tag), byte(tag>>8), byte(tag>>16)
	return append([]byte(nil), c.out...)
}

// putHeader follows section 19.2.
func (c *coder) putHeader() {
	c.header = c.header[:0]
	h := &c.header
	if c.key {
		h.putNumber(0, 2) // the usual colours, and pixels are clamped
	}
	h.putFlag(false) // segments
	c.putFilter()
	h.putNumber(0, 2) // one partition of tokens
	h.putNumber(c.quantisers.index, 7)
	h.putNumber(0, 5) // it serves every kind of coefficient
	if !c.key {
		h.putNumber(0, 8) // the golden and alternate frames stay as they are
	}
	h.putFlag(true) // the odds last
	if !c.key {
		h.putFlag(true) // the next frame is predicted from this one
	}
	for i, keep := range tokenUpdateOdds {
		c.putUpdate(firstTokenSlot+i, keep, 8)
	}
	if h.putFlag(!c.plain); !c.plain {
		c.putOdds(emptySlot)
	}
	if c.key {
		return
	}
	c.putOdds(interSlot)
	h.putNumber(lastFrameOdds, 8)
	h.putNumber(evenOdds, 8) // golden or alternate
	c.putTreeUpdate(firstLumaSlot, len(defaultLumaOdds))
	c.putTreeUpdate(firstChromaSlot, len(defaultChromaOdds))
	for i, keep := range vectorUpdateOdds {
		c.putUpdate(firstVectorSlot+i, keep, 7)
	}
}

func (c *coder) putFilter() {
	h := &c.header
	h.putFlag(false) // the normal filter
	h.putNumber(c.levels.usual, 6)
	h.putNumber(0, 3) // sharpness
	offset := c.levels.unmoved - c.levels.usual
	if h.putFlag(offset != 0); offset != 0 {
		h.putFlag(true)
		for _, o := range [8]int{5: offset} { // four by frame, then four by mode
			h.putOptional(o, 6)
		}
	}
}

func (c *coder) putOdds(slot int) {
	c.odds[slot] = c.tally.bestOdds(slot)
	c.header.putNumber(int(c.odds[slot]), 8)
}

// putUpdate changes a slot's odds if that pays. They are sent as their highest bits.
func (c *coder) putUpdate(slot int, keep uint8, bits int) {
	odds := max(c.tally.bestOdds(slot)>>(8-bits)<<(8-bits), 1)
	pays := c.tally.saving(slot, c.odds[slot], odds) > bits*oneBit+bitCost(keep, 1)-bitCost(keep, 0)
	if c.header.put(int(keep), bitOf(pays)); pays {
		c.odds[slot] = odds
		c.header.putNumber(int(odds>>(8-bits)), bits)
	}
}

// putTreeUpdate changes the odds of a whole tree if that pays.
func (c *coder) putTreeUpdate(first, nodes int) {
	saving := 0
	for slot := first; slot < first+nodes; slot++ {
		saving += c.tally.saving(slot, c.odds[slot], c.tally.bestOdds(slot)) - 8*oneBit
	}
	if c.header.putFlag(saving > 0); saving > 0 {
		for slot := first; slot < first+nodes; slot++ {
			c.putOdds(slot)
		}
	}
}
