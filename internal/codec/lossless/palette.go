package lossless

import (
	"encoding/binary"
	"math/bits"
)

const (
	maxColours     = 256
	slotBits       = 12 // so sparse that a colour is nearly always in its first slot
	slotMultiplier = 0x9e3779b1
	group          = 8 // pixels that are looked up together
)

// slotTable holds colour<<8 | index. A free slot holds a colour that does not hash to it, so that a lookup needs
// only one comparison.
type slotTable [1 << slotBits]uint32

func firstSlot(colour uint32) uint32 { return colour * slotMultiplier >> (32 - slotBits) }

// palette numbers colours in the order in which they appear.
type palette struct {
	table slotTable
	taken [1 << slotBits]bool
	list  [maxColours]uint32
	slots [maxColours]uint16 // of each colour in list
	count int
}

func (p *palette) colours() []uint32 { return p.list[:p.count] }

func (p *palette) reset() {
	for _, slot := range p.slots[:p.count] {
		p.table[slot], p.taken[slot] = 0, false
	}
	p.table[firstSlot(0)] = 1 << 8 // anything but black
	p.count = 0
}

// index starts a new palette and writes each pixel's index to dst. It gives up at the 257th colour.
func (p *palette) index(dst []byte, pic picture) bool {
	p.reset()
	for y := range pic.h {
		out, row := dst[y*pic.w:][:pic.w], pic.row(y)
		for x := 0; x < len(row); x += group {
			var missed uint8
			if left := len(row) - x; left >= group {
				var done int
				done, missed = lookUp(&p.table, out[x:], row[x:x+left&^(group-1)], pic.stride)
				x += done
			} else {
				missed = 1<<left - 1
			}
			for ; missed != 0; missed &= missed - 1 {
				at := x + bits.TrailingZeros8(missed)
				index, ok := p.place(row[at])
				if !ok {
					return false
				}
				out[at] = index
			}
		}
	}
	return true
}

// place returns the index of a colour, adding it if it is new and there is room.
func (p *palette) place(colour uint32) (index uint8, ok bool) {
	slot := firstSlot(colour)
	for ; p.taken[slot]; slot = (slot + 1) % (1 << slotBits) {
		if p.table[slot]>>8 == colour {
			return uint8(p.table[slot]), true
		}
	}
	if p.count == maxColours {
		return 0, false
	}
	index = uint8(p.count)
	p.table[slot], p.taken[slot] = colour<<8|uint32(index), true
	p.list[index], p.slots[index] = colour, uint16(slot)
	p.count++
	return index, true
}

// lookUpPortable indexes row, one or more whole groups, until a group has colours that are not in their first
// slots. It returns where the last group that it read starts, and a bit for each such pixel in it.
func lookUpPortable(table *slotTable, out []byte, row []uint32) (last int, missed uint8) {
	for x := 0; x < len(row); x += group {
		in, to := (*[group]uint32)(row[x:]), (*[group]byte)(out[x:])
		c := in[0]
		if entry := table[firstSlot(c)]; (entry>>8^c)|(in[1]^c)|(in[2]^c)|(in[3]^c)|(in[4]^c)|(in[5]^c)|(in[6]^c)|(in[7]^c) == 0 {
			binary.LittleEndian.PutUint64(to[:], uint64(uint8(entry))*0x0101010101010101)
			continue
		}
		for i, colour := range in {
			entry := table[firstSlot(colour)]
			to[i] = uint8(entry)
			if entry>>8 != colour {
				missed |= 1 << i
			}
		}
		if missed != 0 {
			return x, missed
		}
	}
	return len(row) - group, 0
}
