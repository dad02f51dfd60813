package jpeg

import "golang.org/x/sys/cpu"

var useAVX2 = cpu.X86.HasAVX2

func convert(dst *planes, pix []uint32, stride int) {
	if useAVX2 {
		convertAVX2(dst, &pix[0], stride)
	} else {
		convertPortable(dst, pix, stride)
	}
}

func halveChroma(upper, lower *planes) {
	if useAVX2 {
		halveChromaAVX2(upper, lower)
	} else {
		halveChromaPortable(upper, lower)
	}
}

func transform(p *pair, q *quantiser) {
	if useAVX2 {
		transformAVX2(p, q)
	} else {
		transformPortable(p, q)
	}
}

//go:noescape
func convertAVX2(dst *planes, pix *uint32, stride int)

//go:noescape
func halveChromaAVX2(upper, lower *planes)

//go:noescape
func transformAVX2(p *pair, q *quantiser)
