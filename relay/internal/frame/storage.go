package frame

// Bounds on what a storage pins beside its builder's frame.
const (
	maxSpares      = 48
	maxFlatColours = 8
)

// storage provides a builder's pixels. A third of a page of text is blank, so tiles of one colour share theirs.
// Pixels that have been in a frame are never used again: only the collector knows who still reads them.
type storage struct {
	spares []*Pixels // never seen outside the builder
	flats  [maxFlatColours]*Pixels
	oldest int // of the flats
}

// take returns private pixels that equal like, unless they are all to be overwritten.
func (s *storage) take(like *Pixels, overwritten bool) *Pixels {
	last := len(s.spares) - 1
	switch {
	case last >= 0:
		pix := s.spares[last]
		if s.spares[last], s.spares = nil, s.spares[:last]; !overwritten {
			*pix = *like
		}
		return pix
	case overwritten:
		return new(Pixels)
	}
	return like.Clone()
}

// giveBack takes pixels that will be in no frame.
func (s *storage) giveBack(pix *Pixels) {
	if len(s.spares) < maxSpares {
		s.spares = append(s.spares, pix)
	}
}

// share takes pixels that are about to be in a frame, and returns them or equal ones that already are.
func (s *storage) share(pix *Pixels) *Pixels {
	if !Flat(pix[:]) {
		return pix
	}
	for _, flat := range s.flats {
		if flat != nil && flat[0] == pix[0] {
			s.giveBack(pix)
			return flat
		}
	}
	s.flats[s.oldest], s.oldest = pix, (s.oldest+1)%maxFlatColours
	return pix
}
