package vp8

// tryIntra tries predicting the macroblock from its neighbours, unless a vector is clearly better.
func (c *coder) tryIntra(rival candidate) {
	t, luma := c.spare, c.current.luma(c.at)
	if !c.key {
		c.predictWhole(t.pix.luma(), luma, trueMotion)
		if pixelWeight*squaredError(c.tile.luma(), t.pix.luma()) > 12*rival.rough {
			return
		}
	}
	mode := c.chooseWhole(t.pix.luma(), luma, c.lumaPrices[:byBlocks], func(prediction []byte) int {
		return pixelWeight * 3 / 4 * squaredError(c.tile.luma(), prediction) // as good a guide as the estimate
	})
	estimate := c.lumaPrices[mode] + c.estimate(c.tile.luma(), t.pix.luma())
	if estimate > rival.estimate+rival.estimate/2 {
		return
	}
	chromaMode := c.chooseWhole(t.pix.chroma(), c.current.chroma(c.at), c.chromaPrices[:], func(prediction []byte) int {
		return c.estimate(c.tile.chroma(), prediction)
	})
	t.choice = choice{mode: mode, chromaMode: chromaMode}
	fill(t.submodes[:], mode)
	chromaScore := c.chromaPrices[chromaMode] + pixelWeight*squaredError(c.tile.chroma(), t.pix.chroma())
	chromaChange := c.quantiseChroma(t)
	if c.plain || estimate < c.bits(400) { // else blocks nearly always win
		t.score = chromaScore + c.lumaPrices[mode] + pixelWeight*squaredError(c.tile.luma(), t.pix.luma())
		c.settle(t, chromaChange+c.quantiseLuma(t))
		c.keepBetter()
	}

	limit := c.best.score - chromaScore - chromaChange - c.emptyPrices[0]
	if c.plain || limit < c.bits(110) { // sixteen modes cost too much of that
		return
	}
	if t != c.spare { // it is the best so far, and the chroma serves again
		*c.spare = *t
		t = c.spare
	}
	if score := c.codeByBlocks(t, limit); score < limit {
		t.score = score + chromaScore
		c.settle(t, chromaChange)
		c.keepBetter()
	}
}

// chooseWhole leaves in dst the best prediction of a window as a whole, and returns its mode.
func (c *coder) chooseWhole(dst []byte, w window, prices []int, judge func(prediction []byte) int) (best uint8) {
	if c.plain {
		prices = prices[:flat+1]
	}
	bestScore, latest := worstScore, best
	for mode, price := range prices {
		if price >= bestScore {
			continue
		}
		latest = uint8(mode)
		c.predictWhole(dst, w, latest)
		if score := price + judge(dst); score < bestScore {
			best, bestScore = latest, score
		}
	}
	if best != latest {
		c.predictWhole(dst, w, best)
	}
	return best
}

// predictWhole predicts the luma, or both planes of chroma (sections 12.2 and 12.3).
func (c *coder) predictWhole(dst []byte, w window, mode uint8) {
	side := 0 // from the pixel left of the first half to that which serves the second
	if len(dst) == chromaBytes {
		side = w.half
	}
	switch row := c.sameRows.pix; mode {
	case trueMotion, fromLeft:
		predictFromLeft(dst, w, side, mode == trueMotion)
	case fromAbove:
		above := w.pix[w.at-w.stride:]
		*(*[8]byte)(row), *(*[8]byte)(row[8:]) = [8]byte(above), [8]byte(above[w.half:])
		gather(dst, window{&c.sameRows, 0, 8})
	case flat:
		fill(row, c.meanAround(w, len(dst)/16))
		if side != 0 {
			fill(row[8:], c.meanAround(w.moved(side, 0), 8))
		}
		gather(dst, window{&c.sameRows, 0, 8})
	}
}

// meanAround averages the pixels above a square and to its left, as far as they are in the picture.
func (c *coder) meanAround(w window, size int) byte {
	var sum, count uint32
	if c.at.Y > 0 {
		for _, p := range w.pix[w.at-w.stride:][:size] {
			sum += uint32(p)
		}
		count += uint32(size)
	}
	if c.at.X > 0 {
		for y := range size {
			sum += uint32(w.pix[w.at-1+y*w.stride])
		}
		count += uint32(size)
	}
	if count == 0 {
		return 128
	}
	return byte((sum + count/2) / count)
}

// predictFromLeftPortable repeats the pixel left of each row. If sloped, it adds how the row above differs from its own.
func predictFromLeftPortable(dst []byte, w window, side int, sloped bool) {
	for i := range dst {
		x, y := i%16, i/16
		left := w.at - 1 + x/8*side
		slope := int(w.pix[w.column(x)-w.stride]) - int(w.pix[left-w.stride])
		dst[i] = clampByte(int(w.pix[left+y*w.stride]) + slope*bitOf(sloped))
	}
}
