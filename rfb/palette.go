package rfb

// lookUp fills pix, in rows of width pixels, from palette indices of depth
// bits. The leftmost index is in the highest bits and rows are padded to bytes,
// in Tight and ZRLE alike.
func lookUp(pix []uint32, width int, indices []byte, depth int, palette []uint32) error {
	if depth == 8 {
		for i, index := range indices[:len(pix)] {
			if int(index) >= len(palette) {
				return badIndex(index, palette)
			}
			pix[i] = palette[index]
		}
		return nil
	}
	stride, mask := (width*depth+7)/8, byte(1<<depth-1)
	for ; len(pix) > 0; pix, indices = pix[width:], indices[stride:] {
		for x := range pix[:width] {
			bit := uint(x * depth)
			index := indices[bit/8] >> ((8 - uint(depth) - bit) % 8) & mask
			if int(index) >= len(palette) {
				return badIndex(index, palette)
			}
			pix[x] = palette[index]
		}
	}
	return nil
}

func badIndex(index byte, palette []uint32) error {
	return malformed("colour %d of a palette of %d", index, len(palette))
}
