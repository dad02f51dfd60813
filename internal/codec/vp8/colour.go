package vp8

// The weights of BT.601 in limited range, times 2^15.
const (
	redInY, greenInY, blueInY = 8414, 16519, 3208
	redInU, greenInU, blueInU = -4857, -9535, 14392
	redInV, greenInV, blueInV = 14392, -12052, -2340

	lumaOffset   = 16<<15 + 1<<14
	chromaOffset = 128<<17 + 1<<16 // for a sum of four pixels
)

// load converts a row of macroblocks to tiles. Past the picture's edge, its last column and row repeat.
func (c *coder) load(pix []uint32, row int) {
	width, height := c.size.X, c.size.Y
	for i := range c.source {
		x, y := 16*i, 16*row
		if x+16 <= width && y+16 <= height {
			convert(&c.source[i], pix[y*width+x:][:15*width+16], width)
			continue
		}
		var edge [16 * 16]uint32
		for j := range 16 {
			row := edge[16*j:][:16]
			for n := copy(row, pix[min(y+j, height-1)*width:][x:width]); n < 16; n++ {
				row[n] = row[n-1]
			}
		}
		convert(&c.source[i], edge[:], 16)
	}
}

func convertPortable(dst *tile, pix []uint32, stride int) {
	for y := 0; y < 16; y += 2 {
		for x := 0; x < 16; x += 2 {
			var red, green, blue int
			for i := range 4 {
				p := int(pix[(y+i/2)*stride+x+i%2])
				r, g, b := p>>16&255, p>>8&255, p&255
				dst[16*(y+i/2)+x+i%2] = byte((redInY*r + greenInY*g + blueInY*b + lumaOffset) >> 15)
				red, green, blue = red+r, green+g, blue+b
			}
			dst[lumaBytes+8*y+x/2] = byte((redInU*red + greenInU*green + blueInU*blue + chromaOffset) >> 17)
			dst[lumaBytes+8*y+x/2+8] = byte((redInV*red + greenInV*green + blueInV*blue + chromaOffset) >> 17)
		}
	}
}
