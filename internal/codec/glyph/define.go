package glyph

import "sync"

const (
	toneBits  = 5
	guessBits = 14
)

// A definer encodes glyphs pixel by pixel. It tries these predictions in order: what followed the same neighbours last time,
// background, the pixel above, the pixel to the left. Failing those, it codes the colour.
type definer struct {
	coder
	definitionModel
}

type definitionModel struct {
	count, id, width, height, red, blue numberModel
	tone                                [1 << toneBits]probability
	green                               [256]probability
	guessed                             [4 * 2 * 16]probability
	blank, likeAbove, likeLeft          [2 * 16]probability
	sameShade                           probability

	guesses [1 << guessBits]uint32 // 1 + the pixel
	streak  int                    // of right guesses, up to 3
	shades  [1 << toneBits][256]uint32
}

var definers = sync.Pool{New: func() any { return new(definer) }}

// define encodes entries, which are in order of id.
func define(entries []*entry) []byte {
	d := definers.Get().(*definer)
	defer definers.Put(d)
	d.start()
	d.definitionModel = definitionModel{}
	d.number(&d.count, len(entries))
	next := 0
	for _, e := range entries {
		d.number(&d.id, e.id-next)
		d.number(&d.width, e.width-1)
		d.number(&d.height, len(e.pix)/e.width-1)
		d.tree(d.tone[:], toneBits, e.tone)
		d.writeShape(e)
		next = e.id + 1
	}
	return d.finish()
}

func (d *definer) writeShape(e *entry) {
	var blankRow [maxSide]uint32
	for at, upper := 0, blankRow[:e.width]; at < len(e.pix); at += e.width {
		row := e.pix[at:][:e.width]
		var left, corner uint32
		for x, pixel := range row {
			var ahead uint32
			if x+1 < len(upper) {
				ahead = upper[x+1]
			}
			d.writePixel(pixel, left, corner, upper[x], ahead, &d.shades[e.tone])
			left, corner = pixel, upper[x]
		}
		upper = row
	}
}

func (d *definer) writePixel(pixel, left, corner, above, ahead uint32, shades *[256]uint32) {
	around := int(left>>24 | corner>>24<<1 | above>>24<<2 | ahead>>24<<3)
	if around != 0 {
		slot := &d.guesses[guessSlot(left, corner, above, ahead)]
		guess := *slot
		*slot = pixel + 1
		if guess != 0 {
			if d.flag(&d.guessed[d.streak<<5|bit(guess == 1)<<4|around], guess == pixel+1) {
				d.streak = min(d.streak+1, 3)
				return
			}
			d.streak = 0
		}
	}
	around |= bit(left == corner) << 4
	switch {
	case d.flag(&d.blank[around], pixel == 0):
	case above != 0 && d.flag(&d.likeAbove[around], pixel == above):
	case left != 0 && left != above && d.flag(&d.likeLeft[around], pixel == left):
	default:
		d.writeShade(pixel, shades)
	}
}

func guessSlot(left, corner, above, ahead uint32) uint32 {
	return (left*0x9E3779B1 + corner*0x85EBCA6B + above*0xC2B2AE35 + ahead*0x27D4EB2F) >> (32 - guessBits)
}

func nearestShade(shades *[256]uint32, green int) (near uint32) {
	for step := 0; step < 256 && near == 0; step++ {
		near = max(shades[max(green-step, 0)], shades[min(green+step, 255)])
	}
	return near
}

// writeShade relies on anti-aliased ink having one red and blue for each green, much like those of the greens near it.
func (d *definer) writeShade(pixel uint32, shades *[256]uint32) {
	red, green, blue := channels(pixel)
	d.tree(d.green[:], 8, green)
	if shades[green] != 0 && d.flag(&d.sameShade, shades[green] == pixel) {
		return
	}
	nearRed, nearGreen, nearBlue := channels(nearestShade(shades, green))
	d.signed(&d.red, int(int8(red-green-(nearRed-nearGreen))))
	d.signed(&d.blue, int(int8(blue-green-(nearBlue-nearGreen))))
	shades[green] = pixel
}
