package lossless

import "github.com/screenrelay/screenrelay/internal/codec/huffman"

// A header's symbols are the code lengths 0 to 15 and these three (RFC 1951, 3.2.7).
const (
	repeatLast    = 16 // 3 to 6 times
	fewZeros      = 17 // 3 to 10
	manyZeros     = 18 // 11 to 138
	headerSymbols = 19
)

var (
	headerOrder     = [headerSymbols]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	headerExtraBits = [headerSymbols]uint32{repeatLast: 2, fewZeros: 3, manyZeros: 7}
)

type headerStep struct{ symbol, extra uint8 }

// header describes a dynamic block's code lengths.
type header struct {
	literals, distances, listed int // how many lengths of each code are sent
	steps                       []headerStep
	counts                      [headerSymbols]uint32
	lengths                     [headerSymbols]uint8
}

// plan prepares to describe lengths, and returns the bits that it will take.
func (h *header) plan(lengths *codeLengths) int {
	h.steps, h.counts = h.steps[:0], [headerSymbols]uint32{}
	h.literals = h.addLengths(lengths.literals[:], endOfBlock+1)
	h.distances = h.addLengths(lengths.distances[:], 1)
	huffman.Lengths(h.lengths[:], h.counts[:], 7)
	for h.listed = headerSymbols; h.lengths[headerOrder[h.listed-1]] == 0; {
		h.listed--
	}
	total := 5 + 5 + 4 + 3*h.listed
	for symbol, count := range h.counts {
		total += int(count * (uint32(h.lengths[symbol]) + headerExtraBits[symbol]))
	}
	return total
}

// addLengths adds all lengths but the trailing zeros, at least least of them, and returns how many it added.
func (h *header) addLengths(lengths []uint8, least int) int {
	for len(lengths) > least && lengths[len(lengths)-1] == 0 {
		lengths = lengths[:len(lengths)-1]
	}
	for start, end := 0, 0; start < len(lengths); start = end {
		for end < len(lengths) && lengths[end] == lengths[start] {
			end++
		}
		h.addRun(lengths[start], end-start)
	}
	return len(lengths)
}

func (h *header) addRun(length uint8, run int) {
	for first := true; run > 0; first = false {
		step, covered := headerStep{symbol: length}, 1
		switch {
		case run < 3:
		case length == 0 && run > 10:
			covered = min(run, 138)
			step = headerStep{manyZeros, uint8(covered - 11)}
		case length == 0:
			step, covered = headerStep{fewZeros, uint8(run - 3)}, run
		case !first:
			covered = min(run, 6)
			step = headerStep{repeatLast, uint8(covered - 3)}
		}
		h.steps = append(h.steps, step)
		h.counts[step.symbol]++
		run -= covered
	}
}

func (h *header) write(w *bitWriter) {
	w.put(uint64(h.literals-(endOfBlock+1)), 5)
	w.put(uint64(h.distances-1), 5)
	w.put(uint64(h.listed-4), 4)
	for _, symbol := range headerOrder[:h.listed] {
		w.put(uint64(h.lengths[symbol]), 3)
	}
	var codes [headerSymbols]code
	assignCodes(codes[:], h.lengths[:])
	for _, step := range h.steps {
		c := &codes[step.symbol]
		w.put(c.with(uint32(step.extra)), uint32(c.length)+headerExtraBits[step.symbol])
	}
}
