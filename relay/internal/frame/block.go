package frame

// colourBits drops the padding byte, which X clients fill as they please.
const colourBits = 0x00FFFFFF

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
