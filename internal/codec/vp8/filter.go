package vp8

import "image"

// The loop filter smooths the edges of blocks once a frame is whole (section 15).

// filterLevels are its strengths, from 0 to 63.
type filterLevels struct {
	usual   int
	unmoved int // for a macroblock without motion, which may else be smoothed anew in every frame
}

// edgeLimits say where an edge is filtered, and how.
type edgeLimits struct {
	across   int16 // the largest step over the edge
	beside   int16 // the largest step on either side of it
	variance int16 // above this step beside the edge, only the nearest pixels change
	outer    bool  // the edge is a macroblock's
}

func limitsFor(level int, key bool) (outer, inner edgeLimits) {
	inner = edgeLimits{across: int16(3 * level), beside: int16(level)}
	if level >= 15 {
		inner.variance++
	}
	if level >= 20 && !key {
		inner.variance++
	}
	if level >= 40 {
		inner.variance++
	}
	return edgeLimits{inner.across + 4, inner.beside, inner.variance, true}, inner
}

func (c *coder) chooseLevels() {
	level := min(int(0.6*c.step), 63) * bitOf(c.changed)
	if c.levels = (filterLevels{level, level}); !c.key {
		c.levels.unmoved = level / 2
	}
}

func (c *coder) filter() {
	for y := range c.grid.Y {
		for x := range c.grid.X {
			at := image.Pt(x, y)
			m, level := &c.choices[c.index(at)], c.levels.usual
			if m.mode == zeroMotion {
				level = c.levels.unmoved
			}
			if level > 0 {
				c.filterMacroblock(at, level, m.coded || m.mode == byBlocks)
			}
		}
	}
}

func (c *coder) filterMacroblock(at image.Point, level int, inside bool) {
	outer, inner := limitsFor(level, c.key)
	luma, chroma := c.current.luma(at), c.current.chroma(at)
	tall := luma // the halves of an upright edge lie one above the other
	tall.half = 8 * luma.stride
	if at.X > 0 {
		filterLeft(tall, &outer)
		filterLeft(chroma, &outer)
	}
	if inside {
		for x := 4; x < 16; x += 4 {
			filterLeft(tall.moved(x, 0), &inner)
		}
		filterLeft(chroma.moved(4, 0), &inner)
	}
	if at.Y > 0 {
		filterTop(luma, &outer)
		filterTop(chroma, &outer)
	}
	if inside {
		for y := 4; y < 16; y += 4 {
			filterTop(luma.moved(0, y), &inner)
		}
		filterTop(chroma.moved(0, 4), &inner)
	}
}

// filterLeftPortable filters the left edge of 8 rows of each half.
func filterLeftPortable(w window, l *edgeLimits) {
	for i := range 16 {
		filterPixels(w.pix, w.at+i/8*w.half+i%8*w.stride, 1, l)
	}
}

func filterTopPortable(w window, l *edgeLimits) {
	for x := range 16 {
		filterPixels(w.pix, w.column(x), w.stride, l)
	}
}

// filterPixels filters one line across an edge: p before it and q after it, numbered outwards.
func filterPixels(pix []byte, at, pitch int, l *edgeLimits) {
	p3, p2, p1, p0 := int(pix[at-4*pitch]), int(pix[at-3*pitch]), int(pix[at-2*pitch]), int(pix[at-pitch])
	q0, q1, q2, q3 := int(pix[at]), int(pix[at+pitch]), int(pix[at+2*pitch]), int(pix[at+3*pitch])
	nearest := max(abs(p1-p0), abs(q1-q0))
	if 2*abs(p0-q0)+abs(p1-q1)/2 > int(l.across) || max(nearest, abs(p3-p2), abs(p2-p1), abs(q3-q2), abs(q2-q1)) > int(l.beside) {
		return
	}
	signed := func(v int) int { return min(max(v, -128), 127) }
	pull := func(i, p, q int) {
		pix[at-(i+1)*pitch], pix[at+i*pitch] = clampByte(p), clampByte(q)
	}
	busy, step := nearest > int(l.variance), 3*(q0-p0)
	if busy || l.outer {
		step += signed(p1 - q1)
	}
	step = signed(step)
	if l.outer && !busy {
		a, b, c := (27*step+63)>>7, (18*step+63)>>7, (9*step+63)>>7
		pull(0, p0+a, q0-a)
		pull(1, p1+b, q1-b)
		pull(2, p2+c, q2-c)
		return
	}
	a := signed(step+4) >> 3
	pull(0, p0+signed(step+3)>>3, q0-a)
	if !busy {
		pull(1, p1+(a+1)>>1, q1-(a+1)>>1)
	}
}
