package lossless

import "golang.org/x/sys/cpu"

var useAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2

// lookUp and packRow take the stride only to prefetch: rows are too short and far apart for the processor to guess.
func lookUp(table *slotTable, out []byte, row []uint32, stride int) (last int, missed uint8) {
	if useAVX2 {
		return lookUpAVX2(table, &out[0], &row[0], len(row), stride)
	}
	return lookUpPortable(table, out, row)
}

func packRow(out []byte, row []uint32, stride int) {
	done := 0
	if useAVX2 && len(row) >= group {
		done = len(row) &^ (group - 1)
		packRowAVX2(&out[0], &row[0], done, stride)
	}
	packRowPortable(out[3*done:], row[done:])
}

func search(m *matcher, at int) (start int, found match) {
	if useAVX2 {
		return searchAVX2(m, at)
	}
	return searchPortable(m, at)
}

func putPairs(w *bitWriter, tokens []token, book *codebook) int {
	if useAVX2 && len(tokens) >= 2 {
		putPairsBMI2(w, &tokens[0], len(tokens)/2, book)
		return len(tokens) &^ 1
	}
	return putPairsPortable(w, tokens, book)
}

//go:noescape
func putPairsBMI2(w *bitWriter, tokens *token, pairs int, book *codebook)

//go:noescape
func lookUpAVX2(table *slotTable, out *byte, row *uint32, n, stride int) (last int, missed uint8)

//go:noescape
func packRowAVX2(out *byte, row *uint32, n, stride int)

//go:noescape
func searchAVX2(m *matcher, at int) (start int, found match)
