package packed

const (
	// maxCandidates bounds the search for a model.
	maxCandidates = 1000
	// A model's levels may be this far off, on average, or twice as far where its colours are the same.
	maxUnlikeness = 12
)

// A sketch is a glyph without its colours, by which a writer finds its model.
type sketch struct {
	levels []byte   // how much ink each pixel has
	sums   [8]int32 // of each eighth of them, which rule out most candidates at a glance
	tone   int
}

func sketchOf(s *shape) sketch {
	o, full := sketch{levels: make([]byte, len(s.pix)), tone: s.tone}, max(1, abs(s.ink-s.paper))
	for i, p := range s.pix {
		if p != 0 {
			o.levels[i] = byte(8 + 247*abs(green(p)-s.paper)/full)
			o.sums[i*len(o.sums)/len(s.pix)] += int32(o.levels[i])
		}
	}
	return o
}

// likest returns how far back the best model is among sketches of the same size, or 0 if none is good.
func (o *sketch) likest(alike []sketch) (back int) {
	least := 2 * maxUnlikeness * len(o.levels)
	for i := 1; i <= min(len(alike), maxCandidates); i++ {
		other := &alike[len(alike)-i]
		weight := 2 - one(other.tone == o.tone)
		if weight*distance(o.sums[:], other.sums[:]) >= least {
			continue
		}
		if unlikeness := weight * distance(o.levels, other.levels); unlikeness < least {
			back, least = i, unlikeness
		}
	}
	return back
}

func distance[T byte | int32](a, b []T) (sum int) {
	for i, v := range b[:len(a)] {
		sum += abs(int(a[i]) - int(v))
	}
	return sum
}
