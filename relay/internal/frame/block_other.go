//go:build !amd64

package frame

func blockEqual(tile, src []uint32, stride, w, h int) bool {
	return blockEqualPortable(tile, src, stride, w, h)
}

func blockCopy(tile, src []uint32, stride, w, h int) { blockCopyPortable(tile, src, stride, w, h) }
