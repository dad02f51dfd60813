package packed

import (
	"image"
	"slices"

	"github.com/screenrelay/screenrelay/internal/codec/glyph"
)

const (
	stripeBits = 14
	maxStripes = 1 << 18 // of one area
)

// A backdrop codes the stripes behind text. Borders and boxes recur, so a stripe is guessed from the one before.
type backdrop struct {
	guesses                     [1 << stripeBits]stride
	count, row, left, width     tally
	place, red, green, blue     tally
	guessed, sameRow, sameWidth [2]odds
	colours                     []uint32 // the latest first
}

// A stride is a stripe, with its place counted from the last.
type stride struct {
	down, across, width int32
	colour              uint32
}

const maxColours = 255

// stripes codes those of an area. A reader passes a slice to reuse.
func (b *backdrop) stripes(c *coder, stripes []glyph.Stripe, size image.Point) []glyph.Stripe {
	count := c.number(&b.count, len(stripes))
	require(count <= maxStripes, "it has too many stripes")
	if c.reading {
		stripes = stripes[:0]
	}
	var last glyph.Stripe
	var step stride
	right := false
	for i := range count {
		if c.reading {
			stripes = append(stripes, glyph.Stripe{})
		}
		s := &stripes[i]
		guess := &b.guesses[mingle(mingle(step.colour, uint32(step.width))+1, uint32(step.across))>>(32-stripeBits)]
		step = stride{int32(s.Y - last.Y), int32(s.Left - last.Left), int32(s.Right - s.Left), s.Colour}
		if right = guess.width > 0 && c.flag(&b.guessed[one(right)], step == stride{step.down, guess.across, guess.width, guess.colour}); right {
			step.across, step.width, step.colour = guess.across, guess.width, guess.colour
		} else {
			step.across = int32(c.signed(&b.left, int(step.across)))
			if !c.flag(&b.sameWidth[one(step.across == 0)], int(step.width) == last.Right-last.Left) {
				step.width = int32(c.number(&b.width, int(step.width)))
			} else {
				step.width = int32(last.Right - last.Left)
			}
			step.colour = b.colour(c, step.colour)
		}
		if c.flag(&b.sameRow[one(right)], step.down == guess.down) {
			step.down = guess.down
		} else {
			step.down = int32(c.number(&b.row, int(step.down)))
		}
		*guess = step
		s.Y, s.Left, s.Colour = last.Y+int(step.down), last.Left+int(step.across), step.colour
		s.Right = s.Left + int(step.width)
		require(s.Y < size.Y && s.Left >= 0 && s.Right <= size.X, "a stripe is out of place")
		last = *s
	}
	return stripes
}

func (b *backdrop) colour(c *coder, colour uint32) uint32 {
	place := c.number(&b.place, slices.Index(b.colours, colour)+1) - 1
	require(place < len(b.colours), "a colour is unknown")
	if place >= 0 {
		colour = b.colours[place]
	} else {
		var last uint32
		if len(b.colours) > 0 {
			last = b.colours[0]
		}
		green := c.channel(&b.green, last>>8, colour>>8)
		brighter := green - last>>8
		colour = c.channel(&b.red, last>>16+brighter, colour>>16)<<16 | green<<8 | c.channel(&b.blue, last+brighter, colour)
		b.colours = append(b.colours[:min(len(b.colours), maxColours)], colour)
		place = len(b.colours) - 1
	}
	copy(b.colours[1:], b.colours[:place])
	b.colours[0] = colour
	return colour
}
