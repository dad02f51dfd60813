package rfb

// lookUp fills pix, in rows of width pixels, from palette indices of depth
// bits. The leftmost index is in the highest bits and rows are padded to bytes,
// in Tight and ZRLE alike.
func lookUp(pix []uint32, width int, indices []byte, depth int, palette []uint32) (err error) {
	stride := (width*depth + 7) / 8
	for ; len(pix) > 0 && err == nil; pix, indices = pix[width:], indices[stride:] {
		switch depth {
		case 1:
			lookUpBits(pix[:width], indices, [2]uint32(palette))
		case 8:
			err = lookUpBytes(pix[:width], indices, palette)
		default:
			err = lookUpPacked(pix[:width], indices, depth, palette)
		}
	}
	return err
}

func lookUpBits(row []uint32, indices []byte, palette [2]uint32) {
	for ; len(row) >= 8; row, indices = row[8:], indices[1:] {
		b := indices[0]
		row[0], row[1], row[2], row[3] = palette[b>>7], palette[b>>6&1], palette[b>>5&1], palette[b>>4&1]
		row[4], row[5], row[6], row[7] = palette[b>>3&1], palette[b>>2&1], palette[b>>1&1], palette[b&1]
	}
	for x := range row {
		row[x] = palette[indices[0]<<x>>7]
	}
}

func lookUpBytes(row []uint32, indices []byte, palette []uint32) error {
	for x, index := range indices[:len(row)] {
		if int(index) >= len(palette) {
			return badIndex(index, palette)
		}
		row[x] = palette[index]
	}
	return nil
}

func lookUpPacked(row []uint32, indices []byte, depth int, palette []uint32) error {
	for x := range row {
		bit := x * depth
		index := indices[bit/8] << (bit % 8) >> (8 - depth)
		if int(index) >= len(palette) {
			return badIndex(index, palette)
		}
		row[x] = palette[index]
	}
	return nil
}

func badIndex(index byte, palette []uint32) error {
	return malformed("colour %d of a palette of %d", index, len(palette))
}
