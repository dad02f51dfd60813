package frame

import "golang.org/x/sys/cpu"

//go:noescape
func blockEqualAVX2(tile, src *uint32, stride, w, h int) bool

//go:noescape
func blockCopyAVX2(tile, src *uint32, stride, w, h int)

//go:noescape
func unequalRowsAVX2(a, b *uint32, w, h int) uint64

//go:noescape
func unequalColumnsAVX2(a, b *uint32, h int) uint8

func blockEqual(tile, src []uint32, stride, w, h int) bool {
	if !cpu.X86.HasAVX2 || w < vectorPixels {
		return blockEqualPortable(tile, src, stride, w, h)
	}
	_, _ = tile[(h-1)*Side+w-1], src[(h-1)*stride+w-1] // the kernel checks no bounds
	return blockEqualAVX2(&tile[0], &src[0], stride, w, h)
}

func blockCopy(tile, src []uint32, stride, w, h int) {
	if !cpu.X86.HasAVX2 || w < vectorPixels {
		blockCopyPortable(tile, src, stride, w, h)
		return
	}
	_, _ = tile[(h-1)*Side+w-1], src[(h-1)*stride+w-1]
	blockCopyAVX2(&tile[0], &src[0], stride, w, h)
}

func unequalRows(a, b []uint32, w, h int) uint64 {
	if !cpu.X86.HasAVX2 || w < vectorPixels {
		return unequalRowsPortable(a, b, w, h)
	}
	_, _ = a[(h-1)*Side+w-1], b[(h-1)*Side+w-1]
	return unequalRowsAVX2(&a[0], &b[0], w, h)
}

func unequalColumns(a, b []uint32, w, h int) uint8 {
	if !cpu.X86.HasAVX2 || w < vectorPixels {
		return unequalColumnsPortable(a, b, w, h)
	}
	_, _ = a[(h-1)*Side+w-1], b[(h-1)*Side+w-1]
	return unequalColumnsAVX2(&a[0], &b[0], h)
}
