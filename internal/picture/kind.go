package picture

import (
	"image"

	"github.com/screenrelay/screenrelay/internal/codec/jpeg"
	"github.com/screenrelay/screenrelay/internal/codec/vp8"
)

// Kind says what an operation does. Its value is the operation's code in the built-in viewer's protocol,
// which has other uses for 1, for 7 to 11 and for 13.
type Kind uint8

// The kinds of operation. A lossy picture that is smaller than its Rect is stretched to fill it.
// Compressed Data is a zlib stream of its own; as in Tight, under 12 bytes stay uncompressed.
var (
	Copy     = newKind(2, "copy", nil)        // Rect gets the pixels at From
	Fill     = newKind(3, "fill", nil)        // Rect gets Palette[0]
	Indexed  = newKind(4, "palette", nil)     // Data holds compressed indices into Palette, one bit each for two colours
	Direct   = newKind(5, "rgb", nil)         // Data holds compressed pixels in Tight's form
	JPEG     = newKind(6, "jpeg", jpeg.Photo) // Data is a JFIF file
	Text     = newKind(12, "text", nil)       // Data names glyphs, which Text knows how to define
	Unshelve = newKind(14, "shelf", nil)      // Rect gets the pixels at From of the picture on Shelf
	WebP     = newKind(15, "webp", vp8.Still) // Data is a WebP file
	Video    = newKind(16, "video", nil)      // Data holds VP8 frames, each after its u32 length; the last fills Rect, but paints only Parts
)

// The kinds for stock clients without Tight. Data is that of a rectangle in the RFB encoding, in the profile's format.
var (
	Raw     = newKind(17, "raw", nil)
	Hextile = newKind(18, "hextile", nil)
	ZRLE    = newKind(19, "zrle", nil) // Data is deflate blocks that fit anywhere in the connection's zlib stream
)

// Bare is for a recorder, which does its own coding: Rect gets the pixels of Source. It is never sent, so no metric names it.
const Bare Kind = 20

// MaxKinds is above every kind.
const MaxKinds = 24

// A LossyEncoder encodes rows of pixels (0x00RRGGBB) at a quality of 1 to 100. Its result is cached, so it keeps no state.
type LossyEncoder func(pix []uint32, size image.Point, quality int) []byte

// Each kind has a name in the metrics. A lossy one also has an encoder, and what it paints is refined later.
var (
	KindNames     = map[Kind]string{}
	LossyEncoders [MaxKinds]LossyEncoder
)

func newKind(code Kind, name string, lossy LossyEncoder) Kind {
	KindNames[code], LossyEncoders[code] = name, lossy
	return code
}
