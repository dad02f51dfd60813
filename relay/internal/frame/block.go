package frame

// colourBits drops the padding byte, which X clients fill as they please.
const colourBits = 0x00FFFFFF

// vectorPixels is the narrowest row that the vector kernels take.
const vectorPixels = 8

// blockEqualPortable reports whether w by h pixels of a tile equal the colours in src, whose rows are stride apart.
func blockEqualPortable(tile, src []uint32, stride, w, h int) bool {
	for y := range h {
		row := tile[y*Side:][:w]
		for x, p := range src[y*stride:][:w] {
			if row[x] != p&colourBits {
				return false
			}
		}
	}
	return true
}

// blockCopyPortable sets w by h pixels of a tile to the colours in src.
func blockCopyPortable(tile, src []uint32, stride, w, h int) {
	for y := range h {
		row := tile[y*Side:][:w]
		for x, p := range src[y*stride:][:w] {
			row[x] = p & colourBits
		}
	}
}

// unequalRowsPortable has a bit for each row in which two blocks of tiles differ.
func unequalRowsPortable(a, b []uint32, w, h int) (rows uint64) {
	for y := range h {
		if !Equal(a[y*Side:][:w], b[y*Side:][:w]) {
			rows |= 1 << y
		}
	}
	return rows
}

// unequalColumnsPortable has a bit for each column in which two blocks of tiles differ. They are at most vectorPixels wide.
func unequalColumnsPortable(a, b []uint32, w, h int) (columns uint8) {
	for y := range h {
		for x, p := range a[y*Side:][:w] {
			if p != b[y*Side+x] {
				columns |= 1 << x
			}
		}
	}
	return columns
}
