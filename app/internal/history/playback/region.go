package playback

import "image"

const wordBits, bandRows = 64, 16

// A region is a set of a screen's pixels.
type region struct {
	stride int      // words in a row
	rows   []uint64 // a bit for each pixel
	bands  []uint64 // each is the union of bandRows rows, so that most rectangles are dismissed quickly
	taken  []piece  // by the last take
}

// A piece is some of the 64 pixels from a point rightwards.
type piece struct {
	at   image.Point
	bits uint64
}

// wholeRegion returns all pixels of a screen.
func wholeRegion(size image.Point) *region {
	g := &region{stride: (size.X + wordBits - 1) / wordBits}
	g.rows, g.bands = make([]uint64, g.stride*size.Y), make([]uint64, g.stride*((size.Y+bandRows-1)/bandRows))
	for y := range size.Y {
		for word := range g.stride {
			g.addWord(word, y, maskOf(word, 0, size.X))
		}
	}
	return g
}

// maskOf returns the bits of a row's word that lie from left to right.
func maskOf(word, left, right int) uint64 {
	return ^uint64(0) << max(0, left-word*wordBits) & (^uint64(0) >> max(0, (word+1)*wordBits-right))
}

func (g *region) addWord(word, y int, bits uint64) {
	if bits != 0 {
		g.rows[y*g.stride+word] |= bits
		g.bands[y/bandRows*g.stride+word] |= bits
	}
}

func (g *region) empty() bool {
	for _, bits := range g.bands {
		if bits != 0 {
			return false
		}
	}
	return true
}

// take removes the pixels within r, and reports whether there were any.
func (g *region) take(r image.Rectangle) bool {
	g.taken = g.taken[:0]
	for band := r.Min.Y / bandRows; band*bandRows < r.Max.Y; band++ {
		for word := r.Min.X / wordBits; word*wordBits < r.Max.X; word++ {
			if mask := maskOf(word, r.Min.X, r.Max.X); g.bands[band*g.stride+word]&mask != 0 {
				g.takeFromBand(band, word, mask, r)
			}
		}
	}
	return len(g.taken) > 0
}

func (g *region) takeFromBand(band, word int, mask uint64, r image.Rectangle) {
	var left uint64
	for y := band * bandRows; y < min((band+1)*bandRows, len(g.rows)/g.stride); y++ {
		bits := &g.rows[y*g.stride+word]
		if r.Min.Y <= y && y < r.Max.Y && *bits&mask != 0 {
			g.taken = append(g.taken, piece{image.Pt(word*wordBits, y), *bits & mask})
			*bits &^= mask
		}
		left |= *bits
	}
	g.bands[band*g.stride+word] = left
}

// putBack adds the pixels of the last take, moved. They must stay on the screen.
func (g *region) putBack(by image.Point) {
	for _, p := range g.taken {
		to := p.at.Add(by)
		word, shift := to.X>>6, to.X&(wordBits-1) // rounding down, also left of the screen
		g.addWord(word, to.Y, p.bits<<shift)
		g.addWord(word+1, to.Y, p.bits>>(wordBits-shift))
	}
}
