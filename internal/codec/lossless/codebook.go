package lossless

import (
	"math/bits"

	"github.com/screenrelay/screenrelay/internal/codec/huffman"
)

// code is a Huffman code, first bit lowest, with room after it for extra bits.
type code struct {
	bits   uint32
	scale  uint16 // multiplies extra bits into their place, which is cheaper than a variable shift
	length uint16 // extra bits included
}

func (c *code) with(extra uint32) uint64 { return uint64(c.bits + extra*uint32(c.scale)) }

type codebook struct {
	tokens [tokenKinds]code
	end    code
}

// codeLengths defines a block's two Huffman codes.
type codeLengths struct {
	literals  [literalSymbols + 2]uint8 // the fixed code has two symbols that never occur
	distances [distanceSymbols]uint8
}

// fixedLengths and fixedBook are the code that needs no description (RFC 1951, 3.2.6).
var fixedLengths, fixedBook = func() (lengths codeLengths, book codebook) {
	start := 0
	for _, span := range [...]struct{ end, length int }{{144, 8}, {256, 9}, {280, 7}, {288, 8}} {
		for ; start < span.end; start++ {
			lengths.literals[start] = uint8(span.length)
		}
	}
	for symbol := range lengths.distances {
		lengths.distances[symbol] = 5
	}
	book.fill(&lengths)
	return lengths, book
}()

// sortByLength sorts the code lengths of a palette's indices, and notes where each went. Sorted lengths form runs,
// which take a fraction of the header that scattered ones do.
func sortByLength(renumbered, lengths []uint8) {
	var starts [maxCodeLength + 2]int
	for _, length := range lengths {
		starts[length+1]++
	}
	for length := range maxCodeLength {
		starts[length+1] += starts[length]
	}
	var sorted [maxColours]uint8
	for index, length := range lengths {
		renumbered[index], sorted[starts[length]] = uint8(starts[length]), length
		starts[length]++
	}
	copy(lengths, sorted[:])
}

// renumber moves each colour to its new index, and has its old index written with the new one's code.
func (book *codebook) renumber(palette []uint32, renumbered *[maxColours]uint8) {
	var colours [maxColours]uint32
	var codes [maxColours]code
	for old, colour := range palette {
		colours[renumbered[old]], codes[old] = colour, book.tokens[renumbered[old]]
	}
	copy(palette, colours[:])
	copy(book.tokens[:len(palette)], codes[:])
}

func (book *codebook) fill(lengths *codeLengths) {
	var literals [len(lengths.literals)]code
	assignCodes(literals[:], lengths.literals[:])
	copy(book.tokens[:firstLength], literals[:])
	book.end = literals[endOfBlock]
	for n := range lengthCodes {
		l, to := &lengthCodes[n], &book.tokens[firstLength+n]
		c := &literals[l.symbol]
		to.bits, to.length = uint32(c.with(uint32(l.extra))), c.length+uint16(l.extraBits)
	}
	distances := book.tokens[firstDistance:][:distanceSymbols]
	assignCodes(distances, lengths.distances[:])
	for symbol := range distances {
		distances[symbol].length += uint16(distanceExtraBits(symbol))
	}
}

// assignCodes sets the canonical codes, reversed because deflate sends a code's high bit first.
func assignCodes(codes []code, lengths []uint8) {
	var canonical [literalSymbols + 2]uint16
	huffman.Codes(canonical[:], lengths)
	for symbol, length := range lengths {
		if length != 0 {
			codes[symbol] = code{uint32(bits.Reverse16(canonical[symbol] << (-length & 15))), 1 << (length & 15), uint16(length)}
		}
	}
}
