//go:build !amd64

package lossless

func lookUp(table *slotTable, out []byte, row []uint32, _ int) (last int, missed uint8) {
	return lookUpPortable(table, out, row)
}

func packRow(out []byte, row []uint32, _ int) { packRowPortable(out, row) }

func search(m *matcher, at int) (start int, found match) { return searchPortable(m, at) }

func putPairs(w *bitWriter, tokens []token, book *codebook) int {
	return putPairsPortable(w, tokens, book)
}
