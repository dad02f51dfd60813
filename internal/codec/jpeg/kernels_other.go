//go:build !amd64

package jpeg

func convert(dst *planes, pix []uint32, stride int) { convertPortable(dst, pix, stride) }
func halveChroma(upper, lower *planes)              { halveChromaPortable(upper, lower) }
func transform(p *pair, q *quantiser)               { transformPortable(p, q) }

func addBlock(t *tokenizer, p *pair, side, component int)    { addBlockPortable(t, p, side, component) }
func putTokens(w *bitWriter, tokens []token, book *codebook) { putTokensPortable(w, tokens, book) }
