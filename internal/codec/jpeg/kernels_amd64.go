package jpeg

import "golang.org/x/sys/cpu"

var useAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2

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

func addBlock(t *tokenizer, p *pair, side, component int) {
	if useAVX2 {
		addBlockBMI(t, p, side, component)
	} else {
		addBlockPortable(t, p, side, component)
	}
}

func putTokens(w *bitWriter, tokens []token, book *codebook) {
	if useAVX2 && len(tokens) >= 2 {
		putPairsBMI(w, &tokens[0], len(tokens)/2, book)
		tokens = tokens[len(tokens)&^1:]
	}
	putTokensPortable(w, tokens, book)
}

//go:noescape
func addBlockBMI(t *tokenizer, p *pair, side, component int)

//go:noescape
func putPairsBMI(w *bitWriter, tokens *token, pairs int, book *codebook)

//go:noescape
func convertAVX2(dst *planes, pix *uint32, stride int)

//go:noescape
func halveChromaAVX2(upper, lower *planes)

//go:noescape
func transformAVX2(p *pair, q *quantiser)
