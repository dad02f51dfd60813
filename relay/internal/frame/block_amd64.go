package frame

import "golang.org/x/sys/cpu"

// vectorPixels is the narrowest row that the kernels take.
const vectorPixels = 8

//go:noescape
func blockEqualAVX2(tile, src *uint32, stride, w, h int) bool

//go:noescape
func blockCopyAVX2(tile, src *uint32, stride, w, h int)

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
