// Package picture has the types with which the relay tells a transport what to send to a viewer.
// It is internal so that it stays free to change.
package picture

import (
	"image"
	"sync"

	"github.com/screenrelay/screenrelay/internal/codec/glyph"
	"github.com/screenrelay/screenrelay/rfb"
)

// Kind says what an operation does.
type Kind uint8

// The kinds of operation. Data, where compressed, is bare under 12 plain bytes and else a zlib stream of its own.
const (
	Copy    Kind = iota // Rect gets the pixels at From
	Fill                // Rect gets Palette[0]
	Indexed             // Data holds compressed indices into Palette, one bit each for two colours
	Direct              // Data holds compressed pixels in Tight's form
	JPEG                // Data is a JFIF file
	Raw                 // Data holds plain pixels in the profile's format
	Text                // Data names glyphs, which Text knows how to define
	Kinds               // how many there are
)

// String names the kind for metrics.
func (k Kind) String() string {
	return [Kinds]string{"copy", "fill", "palette", "rgb", "jpeg", "raw", "text"}[k]
}

// An Op is one step of a patch. Its slices are shared, and never written to.
type Op struct {
	Kind    Kind
	Rect    image.Rectangle
	From    image.Point
	Palette []uint32
	Data    []byte
	Text    *glyph.Piece
}

// Cost is about how many bytes the operation takes on the wire.
func (op *Op) Cost() int {
	if op.Text != nil {
		return 17 + len(op.Data) + op.Text.Novelty
	}
	return 16 + 3*len(op.Palette) + len(op.Data)
}

// A Patch takes a viewer from one picture to another. All viewers in the same state share it.
type Patch struct {
	Ops        []Op
	Refinement bool // it only sharpens what was sent before

	mu        sync.Mutex
	spellings []spelled
}

// A Spelling writes patches in one wire format. Equal values must give equal bytes.
type Spelling interface{ Spell(ops []Op) []byte }

type spelled struct {
	by    Spelling
	bytes []byte
}

// Bytes returns the patch in one spelling, made on first use and shared from then on.
func (p *Patch) Bytes(by Spelling) []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.spellings {
		if s.by == by {
			return s.bytes
		}
	}
	bytes := by.Spell(p.Ops)
	p.spellings = append(p.spellings, spelled{by, bytes})
	return bytes
}

// A Profile is what a viewer can decode. Viewers share patches only within one.
type Profile struct {
	Format  rfb.PixelFormat // left zero when Tight's three bytes R, G, B will do
	Raw     bool            // it has no Tight
	NoCopy  bool
	Glyphs  bool  // it has the text codec
	Quality uint8 // of JPEG, 1 to 100; 0 forbids it
}
