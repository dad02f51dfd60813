// Package picture has the types with which the relay tells a transport what to send to a viewer.
// It is internal so that it stays free to change.
package picture

import (
	"image"
	"sync"

	"github.com/screenrelay/screenrelay/internal/codec/glyph"
	"github.com/screenrelay/screenrelay/rfb"
)

// An Op is one step of a patch. Its slices are shared, and never written to.
type Op struct {
	Kind    Kind
	Rect    image.Rectangle
	From    image.Point
	Palette []uint32
	Data    []byte
	Text    *glyph.Piece
	Parts   []image.Rectangle
	Shelf   int
	Source  Source
	Photo   bool // Source has no text here
}

// A Source is an immutable picture.
type Source interface {
	// Read fills dst with the rows of r.
	Read(dst []uint32, r image.Rectangle)
}

// Cost is about how many bytes the operation takes on the wire.
func (op *Op) Cost() int {
	if op.Text != nil {
		return 17 + len(op.Data) + op.Text.Novelty
	}
	return 16 + 3*len(op.Palette) + 8*len(op.Parts) + len(op.Data)
}

// Painted returns the rectangles that the operation writes.
func (op *Op) Painted() []image.Rectangle {
	if op.Kind == Video {
		return op.Parts
	}
	return []image.Rectangle{op.Rect}
}

// Lossy reports whether what the operation paints must be refined later.
func (op *Op) Lossy() bool { return op.Kind == Video || LossyEncoders[op.Kind] != nil }

// A Patch takes a viewer from one picture to another. All viewers in the same state share it.
type Patch struct {
	Ops        []Op
	Refinement bool // it only sharpens what was sent before

	mu         sync.Mutex
	marshalled []marshalled
}

// A WireFormat writes patches as the bytes of one protocol. Equal values must give equal bytes.
type WireFormat interface{ Marshal(ops []Op) []byte }

type marshalled struct {
	by    WireFormat
	bytes []byte
}

// Bytes returns the patch in one wire format, made on first use and shared from then on.
func (p *Patch) Bytes(by WireFormat) []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.marshalled {
		if s.by == by {
			return s.bytes
		}
	}
	bytes := by.Marshal(p.Ops)
	p.marshalled = append(p.marshalled, marshalled{by, bytes})
	return bytes
}

// A Profile is what a viewer can decode. Viewers share patches only within one.
type Profile struct {
	Format  rfb.PixelFormat // left zero when Tight's three bytes R, G, B will do
	Only    Kind            // Raw, Hextile, ZRLE or Bare, if it takes its exact pixels in that one kind instead of Tight's
	NoCopy  bool
	Glyphs  bool  // it has the text codec
	Quality uint8 // of sharp photos, 1 to 100; 0 forbids all lossy coding
	Photo   Kind  // a lossy kind that takes more work than JPEG and fewer bytes, for a slow link; 0 if it has none
	Shrink  uint8 // how many times smaller it shows the screen, up to MaxShrink; 0 if it cannot stretch a picture
}

// MaxShrink is the most by which each side of a photo is divided.
const MaxShrink = 4
