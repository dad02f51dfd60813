//go:build !amd64

package frame

func blockEqual(tile, src []uint32, stride, w, h int) bool {
	return blockEqualPortable(tile, src, stride, w, h)
}

func blockCopy(tile, src []uint32, stride, w, h int) { blockCopyPortable(tile, src, stride, w, h) }

func unequalRows(a, b []uint32, w, h int) uint64 { return unequalRowsPortable(a, b, w, h) }

func unequalColumns(a, b []uint32, w, h int) uint8 { return unequalColumnsPortable(a, b, w, h) }
