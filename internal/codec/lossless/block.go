package lossless

import (
	"encoding/binary"

	"github.com/screenrelay/screenrelay/internal/codec/huffman"
)

const (
	maxCodeLength = 15
	fixedBlock    = 1 << 1 // block headers, with the "final" bit clear
	dynamicBlock  = 2 << 1
)

// block writes tokens as a zlib stream of one block.
type block struct {
	literalCounts  [literalSymbols]uint32
	distanceCounts [distanceSymbols]uint32
	lengths        codeLengths
	header         header
	book           codebook
}

// write returns the stream, ending in a sync flush. If the literals index a palette, it may reorder that.
func (b *block) write(tokens []token, palette []uint32) []byte {
	extraBits := b.count(tokens)
	huffman.Lengths(b.lengths.literals[:], b.literalCounts[:], maxCodeLength)
	huffman.Lengths(b.lengths.distances[:], b.distanceCounts[:], maxCodeLength)
	fixedBits, dynamicBits := b.cost(&fixedLengths), b.cost(&b.lengths)
	var renumbered [maxColours]uint8
	sortByLength(renumbered[:len(palette)], b.lengths.literals[:len(palette)])
	dynamicBits += b.header.plan(&b.lengths)

	const framing = 2 + 2 + 4 // the zlib header, two block headers and padding, the flush
	w := bitWriter{out: make([]byte, (min(fixedBits, dynamicBits)+extraBits)/8+framing+8)}
	w.put(0x0178, 16) // deflate with a 32 KiB window
	book := &fixedBook
	if dynamicBits < fixedBits {
		book = &b.book
		book.fill(&b.lengths)
		book.renumber(palette, &renumbered)
		w.put(dynamicBlock, 3)
		b.header.write(&w)
	} else {
		w.put(fixedBlock, 3)
	}
	w.putTokens(tokens, book)
	w.put(book.end.with(0), uint32(book.end.length)+3) // then an empty stored block, which is the flush
	w.put(0, -w.count&7)
	w.put(0xffff0000, 32)
	return w.out[:w.n]
}

// count counts the symbols in tokens, and returns the number of extra bits that follow them.
func (b *block) count(tokens []token) (extraBits int) {
	var counts [tokenKinds]uint32
	for _, t := range tokens {
		counts[t.kind()]++
	}
	clear(b.literalCounts[copy(b.literalCounts[:], counts[:firstLength]):])
	b.literalCounts[endOfBlock] = 1
	for n, count := range counts[firstLength:firstDistance] {
		if count != 0 {
			b.literalCounts[lengthCodes[n].symbol] += count
			extraBits += int(count) * int(lengthCodes[n].extraBits)
		}
	}
	for symbol := range b.distanceCounts {
		b.distanceCounts[symbol] = counts[firstDistance+symbol]
		extraBits += int(b.distanceCounts[symbol]) * distanceExtraBits(symbol)
	}
	return extraBits
}

// cost is the number of bits that the counted symbols take in a code.
func (b *block) cost(lengths *codeLengths) (total int) {
	for symbol, count := range &b.literalCounts {
		total += int(count) * int(lengths.literals[symbol])
	}
	for symbol, count := range &b.distanceCounts {
		total += int(count) * int(lengths.distances[symbol])
	}
	return total
}

// bitWriter fills out, which has 8 bytes to spare, from the low bit of each byte up.
type bitWriter struct {
	out     []byte
	n       int
	pending uint64 // count bits that do not yet make a byte
	count   uint32
}

// put writes up to 56 bits.
func (w *bitWriter) put(bits uint64, length uint32) {
	pending, count := w.pending|bits<<(w.count&63), w.count+length
	binary.LittleEndian.PutUint64(w.out[w.n:w.n+8], pending)
	w.n, w.pending, w.count = w.n+int(count>>3), pending>>(count&56), count&7
}

func (w *bitWriter) putTokens(tokens []token, book *codebook) {
	for _, t := range tokens[putPairs(w, tokens, book):] {
		c := &book.tokens[t.kind()]
		w.put(c.with(uint32(t>>16)), uint32(c.length))
	}
}

// putPairsPortable writes tokens two at a time, which is at most 48 bits, and returns how many it wrote.
func putPairsPortable(w *bitWriter, tokens []token, book *codebook) int {
	for i := 1; i < len(tokens); i += 2 {
		a, b := &book.tokens[tokens[i-1].kind()], &book.tokens[tokens[i].kind()]
		w.put(a.with(uint32(tokens[i-1]>>16))|b.with(uint32(tokens[i]>>16))<<(a.length&63), uint32(a.length+b.length))
	}
	return len(tokens) &^ 1
}
