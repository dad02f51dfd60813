package glyph

import (
	"slices"
	"sync"
)

// An idSet has a bit for each entry of a generation.
type idSet []uint64

func (s idSet) has(id int) bool { return id/64 < len(s) && s[id/64]>>(id&63)&1 == 1 }

func (s *idSet) add(id int) {
	for id/64 >= len(*s) {
		*s = append(*s, 0)
	}
	(*s)[id/64] |= 1 << (id & 63)
}

// Definitions give a viewer some glyphs of one generation. They are immutable, and shared by viewers that lack the same ones.
type Definitions struct {
	Generation uint32
	Data       []byte

	ids idSet
}

func (d *Definitions) UsedBy(p *Piece) bool {
	return d.Generation == p.Generation() && slices.ContainsFunc(p.uses, func(e *entry) bool { return d.ids.has(e.id) })
}

// recentDefinitions caches the last few, since viewers that keep up all need the same ones at about the same time.
type recentDefinitions struct {
	mu   sync.Mutex
	ring [16]*Definitions
	next int
}

func (g *generation) define(entries []*entry, ids idSet) *Definitions {
	r := &g.recent
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, d := range r.ring {
		if d != nil && slices.Equal(d.ids, ids) {
			return d
		}
	}
	slices.SortFunc(entries, func(a, b *entry) int { return a.id - b.id })
	d := &Definitions{Generation: g.number, Data: define(entries), ids: slices.Clone(ids)}
	r.ring[r.next], r.next = d, (r.next+1)%len(r.ring)
	return d
}

// A Delta is the change to a viewer's glyphs that must be sent ahead of some pieces.
type Delta struct {
	Forget      bool // first, it drops every glyph that it has
	Definitions []*Definitions
}

// A Tracker records which glyphs one viewer has been sent. The zero value is a new viewer's.
type Tracker struct {
	held []held

	// Scratch space.
	lacking    []*entry
	lackingIDs idSet
}

type held struct {
	generation *generation
	ids        idSet
}

// Prepare returns what the viewer lacks for the pieces of one message, and records it as sent.
// A viewer keeps only the generations of the last message that brought a new one.
func (t *Tracker) Prepare(pieces []*Piece) Delta {
	forget := slices.ContainsFunc(pieces, t.lacksGeneration)
	if forget {
		t.held = nil
		for _, p := range pieces {
			if t.lacksGeneration(p) {
				t.held = append(t.held, held{generation: p.generation})
			}
		}
	}
	delta := Delta{Forget: forget}
	for i := range t.held {
		if d := t.defineLacking(&t.held[i], pieces); d != nil {
			delta.Definitions = append(delta.Definitions, d)
		}
	}
	return delta
}

func (t *Tracker) lacksGeneration(p *Piece) bool {
	return !slices.ContainsFunc(t.held, func(h held) bool { return h.generation == p.generation })
}

func (t *Tracker) defineLacking(h *held, pieces []*Piece) *Definitions {
	t.lacking, t.lackingIDs = t.lacking[:0], t.lackingIDs[:0]
	for _, p := range pieces {
		if p.generation != h.generation {
			continue
		}
		for _, e := range p.uses {
			if !h.ids.has(e.id) {
				h.ids.add(e.id)
				t.lackingIDs.add(e.id)
				t.lacking = append(t.lacking, e)
			}
		}
	}
	if len(t.lacking) == 0 {
		return nil
	}
	defer clear(t.lacking)
	return h.generation.define(t.lacking, t.lackingIDs)
}
