package vp8

// taps weigh the pixels from two before a place to three after it, in 128ths.
type taps [6]int8

// interpolate fills rows of 16 from a window moved by eighths of a pixel (section 18.3).
func (c *coder) interpolate(dst []byte, w window, x, y int) {
	w = w.moved(x>>3, y>>3)
	switch x, y = x&7, y&7; {
	case x == 0 && y == 0:
		gather(dst, w)
	case y == 0:
		blendAcross(dst, w, &sixTaps[x])
	case x == 0:
		blendDown(dst, w, &sixTaps[y])
	default:
		blendAcross(c.halfway.pix[:len(dst)+5*16], w.moved(0, -2), &sixTaps[x])
		blendDown(dst, window{&c.halfway, 2 * 16, 8}, &sixTaps[y])
	}
}

func blendAcrossPortable(dst []byte, w window, t *taps) { blend(dst, w, t, 1) }
func blendDownPortable(dst []byte, w window, t *taps)   { blend(dst, w, t, w.stride) }

func blend(dst []byte, w window, t *taps, pitch int) {
	t0, t1, t2, t3, t4, t5 := int(t[0]), int(t[1]), int(t[2]), int(t[3]), int(t[4]), int(t[5])
	for i := 0; i < len(dst); i += 8 {
		p := w.pix[w.at+i/16*w.stride+i/8%2*w.half-2*pitch:]
		for x := range 8 {
			sum := t0*int(p[x]) + t1*int(p[x+pitch]) + t2*int(p[x+2*pitch]) +
				t3*int(p[x+3*pitch]) + t4*int(p[x+4*pitch]) + t5*int(p[x+5*pitch])
			dst[i+x] = clampByte((sum + 64) >> 7)
		}
	}
}
