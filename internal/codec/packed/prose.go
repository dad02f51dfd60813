package packed

import (
	"image"

	"github.com/screenrelay/screenrelay/internal/codec/glyph"
)

// The symbols of text. A glyph's is firstGlyph plus its place among the letters.
const (
	endOfText = iota
	newLine
	space
	newGlyph
	firstGlyph
)

const (
	// spaceWidth is the gap from which glyphs count as different words. It changes only how well they are predicted.
	spaceWidth = 4
	// maxLetters and maxTokens bound what is remembered since a whole picture.
	maxLetters, maxTokens = 60_000, 4 << 20
	// A run of tokens that came before is expected to go on as it did, once repeatAfter of them have matched.
	repeatAfter = 6
	repeatBits  = 16
	gapBits     = 15
)

// A token is a glyph with the gap before it and its descent, or a new line with its distance from the last.
type token struct {
	symbol uint16
	x, y   int16
}

func (t token) hash() uint32 { return mingle(uint32(t.symbol), uint32(t.x)<<16^uint32(t.y)) }

// A letter is a glyph that has been used since the last whole picture, with how it was last placed.
type letter struct {
	id            int // in the font
	descent       int
	before, after int // the gaps beside it, within a word
}

// prose codes where which glyphs stand, as a language: a letter is predicted from those before it, and a passage that was seen
// before, as on going back, costs next to nothing.
type prose struct {
	letters    []letter
	symbols    map[int]uint16 // a writer's index of them, by id
	defined    int            // the id that the next newly defined glyph has
	lastID     int
	justNow    odds
	idDistance tally

	history  []token
	context  uint64                 // a hash of the last few
	seenAt   [1 << repeatBits]int32 // by a hash of some tokens, where in history the one after them is
	repeatAt int                    // where the next token is expected to be in history; 0 for nowhere
	streak   int                    // of tokens that were
	repeats  [16][2]odds

	language     language
	gaps         [1 << gapBits]int16 // by a hash of two glyphs, 1 + the gap between them
	lineX, lineY [2]tally
	gap          [3]tally
	descent      [2]tally
	sameGap      [2]odds
	lastLine     token
}

// crowded reports whether it is time to start afresh.
func (p *prose) crowded() bool { return len(p.letters) > maxLetters/4 || len(p.history) > maxTokens/8 }

// hasRoomFor reports whether the limits hold even if each of so many marks is a new letter on a new line.
func (p *prose) hasRoomFor(marks int) bool {
	return len(p.letters)+marks <= maxLetters && len(p.history)+2*marks < maxTokens
}

// write codes marks, whose glyphs have these ids in the font.
func (p *prose) write(c *coder, f *font, marks []glyph.Mark, ids []int) {
	if p.symbols == nil {
		p.symbols = map[int]uint16{}
	}
	var line image.Point
	x := 0
	for i := range marks {
		m := &marks[i]
		if m.Starts {
			p.token(c, f, token{newLine, int16(m.Rect.Min.X - line.X), int16(m.Baseline - line.Y)}, 0)
			line, x = image.Pt(m.Rect.Min.X, m.Baseline), m.Rect.Min.X
		}
		symbol, known := p.symbols[ids[i]]
		if !known {
			symbol, p.symbols[ids[i]] = newGlyph, uint16(firstGlyph+len(p.letters))
		}
		p.token(c, f, token{symbol, int16(m.Rect.Min.X - x), int16(m.Rect.Max.Y - line.Y)}, ids[i])
		x = m.Rect.Max.X
	}
	p.token(c, f, token{symbol: endOfText}, 0)
}

// read calls stamp for each glyph, with its top left corner.
func (p *prose) read(c *coder, f *font, stamp func(s *shape, at image.Point)) {
	var line image.Point
	for x := 0; ; {
		switch t := p.token(c, f, token{}, 0); t.symbol {
		case endOfText:
			return
		case newLine:
			line = line.Add(image.Pt(int(t.x), int(t.y)))
			x = line.X
		default:
			s := &f.shapes[p.letters[t.symbol-firstGlyph].id]
			stamp(s, image.Pt(x+int(t.x), line.Y+int(t.y)-s.size.Y))
			x += int(t.x) + s.size.X
		}
	}
}

// token codes the next token. A writer gives the id of a new glyph.
func (p *prose) token(c *coder, f *font, t token, id int) token {
	require(len(p.history) < maxTokens, "it has too much text")
	if p.repeatAt == 0 {
		t = p.spell(c, f, t, id)
	} else if expected := p.history[p.repeatAt]; c.flag(&p.repeats[min(p.streak, 15)][one(expected.symbol < firstGlyph)], t == expected) {
		t, p.repeatAt, p.streak = expected, p.repeatAt+1, p.streak+1
		if t.symbol >= firstGlyph && t.x >= spaceWidth {
			p.language.pass(space)
		}
	} else {
		t, p.repeatAt, p.streak = p.spell(c, f, t, id), 0, 0
	}
	if p.language.pass(int(t.symbol)); t.symbol >= firstGlyph {
		p.language.tone = f.shapes[p.letters[t.symbol-firstGlyph].id].tone
	}
	p.history = append(p.history, t)
	p.context = p.context<<(64/repeatAfter+1) + uint64(t.hash())
	seenAt := &p.seenAt[p.context*0x9E3779B97F4A7C15>>(64-repeatBits)]
	if at := int(*seenAt); p.repeatAt == 0 && at > 0 && p.history[at-1] == t {
		p.repeatAt = at
	}
	*seenAt = int32(len(p.history))
	return t
}

// spell codes a token part by part.
func (p *prose) spell(c *coder, f *font, t token, id int) token {
	previous, symbol := p.language.last, int(t.symbol)
	if symbol >= newGlyph && t.x >= spaceWidth {
		symbol = space
	}
	symbol = p.language.symbol(c, symbol)
	spaced := symbol == space
	if spaced {
		p.language.pass(space)
		symbol = p.language.symbol(c, int(t.symbol))
		require(symbol >= newGlyph, "a space has no glyph after it")
	}
	fresh := symbol == newGlyph
	switch symbol {
	case endOfText:
		return token{symbol: endOfText}
	case newLine:
		y := c.signed(&p.lineY[one(p.lastLine.y == 0)], int(t.y))
		p.lastLine = token{newLine, int16(c.signed(&p.lineX[one(y == 0)], int(t.x))), int16(y)}
		return p.lastLine
	case newGlyph:
		symbol = p.introduce(c, f, id)
	}
	require(symbol-firstGlyph < len(p.letters), "a glyph was never defined")
	s := &p.letters[symbol-firstGlyph]
	gap := 0
	if previous >= firstGlyph {
		gap = p.gapBetween(c, previous, symbol, spaced, int(t.x))
	}
	s.descent = c.near(&p.descent[one(fresh)], s.descent, int(t.y))
	return token{uint16(symbol), int16(gap), int16(s.descent)}
}

// introduce makes a letter of a glyph. One that has just been defined is the next in the font, and an older one is often near the last.
func (p *prose) introduce(c *coder, f *font, id int) (symbol int) {
	if c.flag(&p.justNow, id == p.defined) {
		id = p.defined
		p.defined++
	} else {
		id = c.near(&p.idDistance, p.lastID, id)
		p.lastID = id
	}
	require(id >= 0 && id < len(f.shapes), "a glyph was never defined")
	require(len(p.letters) < maxLetters, "it has too many letters")
	p.letters = append(p.letters, letter{id: id, descent: f.shapes[id].descent})
	return firstGlyph + len(p.letters) - 1
}

func (p *prose) gapBetween(c *coder, previous, symbol int, spaced bool, gap int) int {
	left, right := &p.letters[previous-firstGlyph], &p.letters[symbol-firstGlyph]
	last := &p.gaps[mingle(uint32(one(spaced)), uint32(previous<<16|symbol))>>(32-gapBits)]
	switch {
	case *last > 0 && c.flag(&p.sameGap[one(spaced)], gap == int(*last)-1):
		gap = int(*last) - 1
	case spaced:
		gap = c.near(&p.gap[2], spaceWidth+(left.after+right.before)/2, gap)
	default:
		gap = c.near(&p.gap[one(left.after == right.before)], (left.after+right.before)/2, gap)
	}
	if *last = int16(gap + 1); !spaced {
		left.after, right.before = gap, gap
	}
	return gap
}
