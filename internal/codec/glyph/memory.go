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

// Serve reports whether the piece uses any of the glyphs.
func (d *Definitions) Serve(p *Piece) bool {
	return d.Generation == p.Generation() && slices.ContainsFunc(p.uses, func(e *entry) bool { return d.ids.has(e.id) })
}

// recentDefinitions keeps the last few, since viewers that keep pace all ask within moments.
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

// A Lesson is what a viewer must be told before it can paint some pieces.
type Lesson struct {
	Forget      bool // first, it drops every glyph that it has
	Definitions []*Definitions
}

// A Memory is the record of which glyphs one viewer has been sent. The zero value is a new viewer's.
type Memory struct {
	held []held

	// Scratch space.
	lacking    []*entry
	lackingIDs idSet
}

type held struct {
	generation *generation
	ids        idSet
}

// Teach returns what the viewer lacks for the pieces of one message, and records it as sent.
// A viewer keeps only the generations of the last message that brought a new one.
func (m *Memory) Teach(pieces []*Piece) Lesson {
	forget := slices.ContainsFunc(pieces, m.strange)
	if forget {
		m.held = nil
		for _, p := range pieces {
			if m.strange(p) {
				m.held = append(m.held, held{generation: p.generation})
			}
		}
	}
	lesson := Lesson{Forget: forget}
	for i := range m.held {
		if d := m.teach(&m.held[i], pieces); d != nil {
			lesson.Definitions = append(lesson.Definitions, d)
		}
	}
	return lesson
}

func (m *Memory) strange(p *Piece) bool {
	return !slices.ContainsFunc(m.held, func(h held) bool { return h.generation == p.generation })
}

func (m *Memory) teach(h *held, pieces []*Piece) *Definitions {
	m.lacking, m.lackingIDs = m.lacking[:0], m.lackingIDs[:0]
	for _, p := range pieces {
		if p.generation != h.generation {
			continue
		}
		for _, e := range p.uses {
			if !h.ids.has(e.id) {
				h.ids.add(e.id)
				m.lackingIDs.add(e.id)
				m.lacking = append(m.lacking, e)
			}
		}
	}
	if len(m.lacking) == 0 {
		return nil
	}
	defer clear(m.lacking)
	return h.generation.define(m.lacking, m.lackingIDs)
}
