//go:build !amd64

package jpeg

func convert(dst *planes, pix []uint32, stride int) { convertPortable(dst, pix, stride) }
func halveChroma(upper, lower *planes)              { halveChromaPortable(upper, lower) }
func transform(p *pair, q *quantiser)               { transformPortable(p, q) }
