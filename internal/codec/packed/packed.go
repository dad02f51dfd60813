// Package packed is the encoding in which a screen is recorded all the time: a private encoding of RFB, one block of a
// recording for each picture.
//
// What viewers are sent comes in pieces that stand alone, so that they can be shared. A recording has one reader, who gets
// everything in order, so here each picture is coded with all that was learnt since the last key picture: glyphs (shapes.go),
// words (prose.go), backgrounds (backdrop.go) and the operations themselves (script.go).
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
//	u8 flags, u32 CRC-32 of all else in the block, varint length, that many bytes of operations, their attachments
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
)

// A Header is what a block says of itself.
type Header struct {
	Key      bool // it needs no block before it, and Changed is the whole screen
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
	return Header{flags&keyFlag != 0, flags&noticeFlag != 0, flags&sharpensFlag != 0, image.Rect(side(0), side(1), side(0)+side(2), side(1)+side(3))}, true
}

func appendBlock(block []byte, h Header, ops, attachments []byte) []byte {
	block = append(block, opening...)
	for _, side := range [...]int{h.Changed.Min.X, h.Changed.Min.Y, h.Changed.Dx(), h.Changed.Dy()} {
		block = binary.BigEndian.AppendUint16(block, uint16(side))
	}
	block = append(append(block, encoding...), byte(one(h.Key)*keyFlag|one(h.Notice)*noticeFlag|one(h.Sharpens)*sharpensFlag), 0, 0, 0, 0)
	block = append(append(binary.AppendUvarint(block, uint64(len(ops))), ops...), attachments...)
	binary.BigEndian.PutUint32(block[checksumAt:], checksum(block))
	return block
}

func checksum(block []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(block[:checksumAt]), crc32.IEEETable, block[HeaderSize:])
}

func split(block []byte) (ops, attachments []byte) {
	require(checksum(block) == binary.BigEndian.Uint32(block[checksumAt:]), "its checksum is wrong")
	length, n := binary.Uvarint(block[HeaderSize:])
	require(n > 0 && length <= uint64(len(block)-HeaderSize-n), "its length is wrong")
	rest := block[HeaderSize+n:]
	return rest[:length], rest[length:]
}
