// Package packed is the encoding in which a screen is recorded all the time: a private encoding of RFB, one block of a
// recording for each picture.
//
// What viewers are sent comes in pieces that stand alone, so that they can be shared. A recording has one reader, who gets
// everything in order, so here each picture is coded with all that was learnt before it.
//
// That is forgotten on two scales, so that any moment is quick to reach. Glyphs (font.go, pen.go) are dear to learn and last from
// one key picture to the next, some minutes apart. Words (prose.go), backgrounds (backdrop.go), operations (script.go) and the
// pixels themselves start afresh at each whole picture. On the way to a moment, a reader takes only the glyphs from the blocks
// before the last whole picture.
//
// People keep these files, so nothing that a Decoder does may change; testdata holds a sample. An Encoder may choose differently.
package packed

import (
	"encoding/binary"
	"hash/crc32"
	"image"
)

// A block is an RFB update of one rectangle, which surrounds all that changes. Its data fill the rest of the block:
//
//	u8 flags, u32 CRC-32 of all else in the block, definitions of glyphs, operations, their attachments
//
// Definitions and operations are arithmetic coded, and each follows its length as a varint.
const (
	opening  = "\x00\x00\x00\x01"
	encoding = "SRp1"

	rectAt, encodingAt, flagsAt, checksumAt = 4, 12, 16, 17
	// HeaderSize is how much of a block HeaderOf needs.
	HeaderSize = 21
)

const (
	keyFlag = 1 << iota
	noticeFlag
	sharpensFlag
	wholeFlag
)

// A Header is what a block says of itself.
type Header struct {
	Key      bool // it needs no block before it, and is Whole
	Whole    bool // it paints the whole screen, which Changed is, and needs only the glyphs of earlier blocks
	Notice   bool // the picture stands in for the screen, which is in a takeover or not live
	Sharpens bool // it only makes the picture before it exact
	Changed  image.Rectangle
}

// HeaderOf reads the start of a block, and reports whether it is a packed one.
func HeaderOf(block []byte) (Header, bool) {
	if len(block) < HeaderSize || string(block[:rectAt]) != opening || string(block[encodingAt:flagsAt]) != encoding {
		return Header{}, false
	}
	side := func(i int) int { return int(binary.BigEndian.Uint16(block[rectAt+2*i:])) }
	flags := block[flagsAt]
	return Header{
		Key: flags&keyFlag != 0, Whole: flags&wholeFlag != 0, Notice: flags&noticeFlag != 0, Sharpens: flags&sharpensFlag != 0,
		Changed: image.Rect(side(0), side(1), side(0)+side(2), side(1)+side(3)),
	}, true
}

func appendBlock(block []byte, h Header, definitions, ops, attachments []byte) []byte {
	block = append(block, opening...)
	for _, side := range [...]int{h.Changed.Min.X, h.Changed.Min.Y, h.Changed.Dx(), h.Changed.Dy()} {
		block = binary.BigEndian.AppendUint16(block, uint16(side))
	}
	block = append(append(block, encoding...), byte(one(h.Key)*keyFlag|one(h.Whole)*wholeFlag|one(h.Notice)*noticeFlag|one(h.Sharpens)*sharpensFlag), 0, 0, 0, 0)
	for _, part := range [...][]byte{definitions, ops} {
		block = append(binary.AppendUvarint(block, uint64(len(part))), part...)
	}
	block = append(block, attachments...)
	binary.BigEndian.PutUint32(block[checksumAt:], checksum(block))
	return block
}

func checksum(block []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(block[:checksumAt]), crc32.IEEETable, block[HeaderSize:])
}

func split(block []byte) (definitions, ops, attachments []byte) {
	require(checksum(block) == binary.BigEndian.Uint32(block[checksumAt:]), "its checksum is wrong")
	rest := block[HeaderSize:]
	part := func() (part []byte) {
		length, n := binary.Uvarint(rest)
		require(n > 0 && length <= uint64(len(rest)-n), "its length is wrong")
		part, rest = rest[n:][:length], rest[n:][length:]
		return part
	}
	definitions, ops = part(), part()
	return definitions, ops, rest
}
