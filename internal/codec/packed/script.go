package packed

import "image"

// A verb says what an operation does. Recordings store these values.
type verb int

const (
	end      verb = iota
	shelve        // put the whole picture aside
	move          // copy pixels
	unshelve      // copy them from a shelf
	text          // stripes, then glyphs
	graphic       // this and the rest take their pixels from the block's attachments; see zipper.go
	photo
	still    // a JPEG of a film
	verbBits = 3
)

// Shelves is how many pictures can be put aside.
const Shelves = 5

// An op is one operation of a block.
type op struct {
	verb  verb
	rect  image.Rectangle
	from  image.Point
	shelf int
	bytes int // of attachments
}

// A script holds all that a writer and a reader have both learnt since the last whole picture.
type script struct {
	backdrop backdrop
	prose    prose

	last                op
	lastOf              [1 << verbBits]op
	verbs               [1 << verbBits][1 << verbBits]odds
	sides               [1 << verbBits][4]tally
	sameSide            [1 << verbBits][4][2]odds
	across, down, shelf tally
	bytes               tally
}

// newScript takes how many glyphs were defined before its first picture.
func newScript(defined int) *script {
	s := new(script)
	s.prose.defined = defined
	return s
}

// op codes an operation on a picture of the given bounds, but for the stripes and glyphs of text.
func (s *script) op(c *coder, o op, bounds image.Rectangle) op {
	o.verb = verb(c.tree(s.verbs[s.last.verb][:], verbBits, int(o.verb)))
	if o.verb == shelve || o.verb == unshelve {
		o.shelf = c.number(&s.shelf, o.shelf)
		require(o.shelf < Shelves, "a shelf does not exist")
	}
	if o.verb >= move {
		o.rect = s.rect(c, o)
		require(!o.rect.Empty() && o.rect.In(bounds), "a rectangle is out of place")
	}
	if o.verb == move || o.verb == unshelve {
		last, shift := s.lastOf[o.verb], o.from.Sub(o.rect.Min)
		guess := last.from.Sub(last.rect.Min)
		shift = image.Pt(c.near(&s.across, guess.X, shift.X), c.near(&s.down, guess.Y, shift.Y))
		o.from = o.rect.Min.Add(shift)
		require(o.rect.Add(shift).In(bounds), "a copy is out of place")
	}
	if o.verb >= graphic {
		o.bytes = c.number(&s.bytes, o.bytes)
	}
	s.last, s.lastOf[o.verb] = o, o
	return o
}

// rect guesses that an operation is where the last of its kind was, as a caret is, or just below it.
func (s *script) rect(c *coder, o op) image.Rectangle {
	last := s.lastOf[o.verb].rect
	sides := [4]int{o.rect.Min.X, o.rect.Dx(), o.rect.Min.Y, o.rect.Dy()}
	same := true
	for i, guess := range [4]int{last.Min.X, last.Dx(), last.Min.Y, last.Dy()} {
		switch same = c.flag(&s.sameSide[o.verb][i][one(same)], sides[i] == guess); {
		case same:
			sides[i] = guess
		case i == 2:
			sides[i] = c.near(&s.sides[o.verb][i], last.Max.Y, sides[i])
		default:
			sides[i] = c.number(&s.sides[o.verb][i], sides[i])
		}
	}
	return image.Rect(sides[0], sides[2], sides[0]+sides[1], sides[2]+sides[3])
}
