// Package picture has the types with which the relay tells a transport what to send to a viewer.
// It is internal so that it stays free to change.
package picture

import (
	"image"
	"sync"

	"github.com/screenrelay/screenrelay/internal/codec/glyph"
	"github.com/screenrelay/screenrelay/rfb"
)

// Kind says what an operation does. Its value is the operation's code in the built-in viewer's protocol.
type Kind uint8

// MaxKinds is above every kind.
const MaxKinds = 16

// KindNames has the name of each kind in the metrics.
var KindNames = map[Kind]string{}

func newKind(code Kind, name string) Kind {
	KindNames[code] = name
	return code
}

// The kinds of operation. Data, where compressed, is bare under 12 plain bytes and else a zlib stream of its own.
var (
	Raw     = newKind(0, "raw")     // Data holds plain pixels in the profile's format, for stock clients only
	Copy    = newKind(2, "copy")    // Rect gets the pixels at From
	Fill    = newKind(3, "fill")    // Rect gets Palette[0]
	Indexed = newKind(4, "palette") // Data holds compressed indices into Palette, one bit each for two colours
	Direct  = newKind(5, "rgb")     // Data holds compressed pixels in Tight's form
	JPEG    = newKind(6, "jpeg")    // Data is a JFIF file
	Text    = newKind(12, "text")   // Data names glyphs, which Text knows how to define
)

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
	Raw     bool            // it has no Tight
	NoCopy  bool
	Glyphs  bool  // it has the text codec
	Quality uint8 // of JPEG, 1 to 100; 0 forbids it
}
