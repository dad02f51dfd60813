package glyph

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"
)

const (
	// generationBytes bounds a generation, here and in each viewer.
	generationBytes = 4 << 20
	entryOverhead   = 128
	// pixelsPerByte is about how well definitions compress.
	pixelsPerByte = 2
)

// An entry is a glyph: rows of pixels that are opaque or 0. It is immutable.
type entry struct {
	id    int
	width int
	pix   []uint32
	tone  int // the context in which its colours are coded: a hash of ink and background
}

// A generation is one numbering of glyphs. It does not list them, so an old piece keeps only its own in memory.
type generation struct {
	number uint32
	recent recentDefinitions
}

// generations makes numbers differ between dictionaries, since a viewer may be moved from one to another.
var generations atomic.Uint32

// A Dictionary numbers the glyphs of one screen, and starts a new generation when it is full.
// The zero value is ready, and safe for concurrent use.
type Dictionary struct {
	mu         sync.Mutex
	generation *generation
	entries    map[xxh3.Uint128]*entry
	bytes      int
}

// Generation is the number of the current generation, or 0 before the first.
func (d *Dictionary) Generation() uint32 {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.generation == nil {
		return 0
	}
	return d.generation.number
}

// Bytes is the memory that the current generation holds.
func (d *Dictionary) Bytes() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.bytes
}

// enter gives each instance its entry, all of one generation. It returns nil if even a new one cannot hold them.
func (d *Dictionary) enter(instances []instance, shapes []uint32) *Piece {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.generation != nil {
		if piece := d.enterLocked(instances, shapes); piece != nil {
			return piece
		}
	}
	d.generation, d.entries, d.bytes = &generation{number: generations.Add(1)}, map[xxh3.Uint128]*entry{}, 0
	return d.enterLocked(instances, shapes)
}

func (d *Dictionary) enterLocked(instances []instance, shapes []uint32) *Piece {
	novelPixels := 0
	for i := range instances {
		m := &instances[i]
		pix := shapes[m.shape:][:m.rect.Dx()*m.rect.Dy()]
		key := shapeKey(pix, m.rect.Dx())
		if m.entry = d.entries[key]; m.entry != nil {
			continue
		}
		size := 4*len(pix) + entryOverhead
		if d.bytes+size > generationBytes {
			return nil
		}
		m.entry = &entry{id: len(d.entries), width: m.rect.Dx(), pix: slices.Clone(pix), tone: toneOf(pix, m.background, toneBits)}
		d.entries[key] = m.entry
		d.bytes += size
		novelPixels += len(pix)
	}
	return &Piece{generation: d.generation, Novelty: novelPixels / pixelsPerByte}
}

func shapeKey(pix []uint32, width int) xxh3.Uint128 {
	key := xxh3.Hash128(bytesOf(pix))
	key.Lo += uint64(width)
	return key
}

// toneOf hashes the background and the rough hue of the strongest ink.
func toneOf(pix []uint32, background uint32, bits int) int {
	ink, strongest := background, 0
	for _, p := range pix {
		if strength := contrast(p, background); p != 0 && strength > strongest {
			ink, strongest = p, strength
		}
	}
	red, green, blue := channels(ink)
	hue := uint32((red-green)/40*16 + (blue-green)/40)
	return int((background + hue<<24) * 0x9E3779B1 >> (32 - bits))
}
