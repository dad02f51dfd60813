package rig

import (
	"image"
	"math/rand/v2"
)

// Photo returns a picture with the statistics of a photograph: detail at every
// scale, weaker as it gets finer, and more of it in brightness than in colour.
//
//go:norace
func Photo(size image.Point, seed uint64) *image.RGBA {
	random := rand.New(rand.NewPCG(seed, 0))
	light, red, blue := clouds(size, random, 2), clouds(size, random, 32), clouds(size, random, 32)
	img := image.NewRGBA(image.Rectangle{Max: size})
	for i, l := range light {
		l = 128 + 60*l
		if red[i] > blue[i] { // gives the picture edges
			l -= 30
		}
		r, b := 35*red[i], 35*blue[i]
		copy(img.Pix[4*i:], []byte{level(l + r), level(l - r/2 - b/4), level(l + b), 0xff})
	}
	return img
}

func level(v float32) byte { return byte(min(max(v, 0), 255)) }

// clouds sums octaves of value noise, from cells of 256 pixels down to the finest.
func clouds(size image.Point, random *rand.Rand, finest int) []float32 {
	field := make([]float32, size.X*size.Y)
	for cell, strength := 256, float32(1); cell >= finest; cell, strength = cell/2, strength*0.7 {
		columns := size.X/cell + 2
		grid := make([]float32, columns*(size.Y/cell+2))
		for i := range grid {
			grid[i] = strength * (2*random.Float32() - 1)
		}
		addInterpolated(field, size.X, grid, columns, cell)
	}
	return field
}

//go:norace
func addInterpolated(field []float32, width int, grid []float32, columns, cell int) {
	for y := range len(field) / width {
		above, below, down := grid[y/cell*columns:], grid[(y/cell+1)*columns:], float32(y%cell)/float32(cell)
		line := field[y*width:][:width]
		for c := 0; c*cell < width; c++ {
			left, right := above[c]+(below[c]-above[c])*down, above[c+1]+(below[c+1]-above[c+1])*down
			step := (right - left) / float32(cell)
			for x := c * cell; x < min(width, (c+1)*cell); x++ {
				line[x] += left
				left += step
			}
		}
	}
}
