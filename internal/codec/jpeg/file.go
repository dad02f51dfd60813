package jpeg

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/screenrelay/screenrelay/internal/codec/huffman"
)

// Markers (T.81, table B.1).
const (
	startOfFrame  = 0xc0
	huffmanTables = 0xc4
	startOfImage  = 0xd8
	endOfImage    = 0xd9
	startOfScan   = 0xda
	quantTables   = 0xdb
	application0  = 0xe0
)

// code is a Huffman code followed by room for its token's raw bits, and the length of both.
type code struct{ bits, length uint32 }

type codebook [tableSymbol + 1]code

// file fits Huffman tables to the tokens and writes the whole file.
func (e *encoder) file(w, h int, q *quantisers, subsample bool) []byte {
	var book codebook
	var space [4 * (17 + 256)]byte
	tables, scanBits := book.fit(space[:0], e.tokens)
	e.scan = slices.Grow(e.scan[:0], scanBits/8+16)
	coded := bitWriter{out: e.scan[:cap(e.scan)]}
	putTokens(&coded, e.tokens, &book)
	coded.put(0x7f, 7) // pads the last byte with ones
	scan := coded.out[:coded.n]

	sampling := byte(0x11)
	if subsample {
		sampling = 0x22
	}
	const otherSegments = 200
	file := make([]byte, 0, otherSegments+len(tables)+len(scan)+bytes.Count(scan, []byte{0xff}))
	file = append(file, 0xff, startOfImage)
	file = appendSegment(file, application0, []byte("JFIF\x00"), []byte{1, 1, 0, 0, 1, 0, 1, 0, 0})
	file = appendSegment(file, quantTables, []byte{0}, q.luma.steps[:], []byte{1}, q.chroma.steps[:])
	file = appendSegment(file, startOfFrame, []byte{8, byte(h >> 8), byte(h), byte(w >> 8), byte(w), 3},
		[]byte{1, sampling, 0, 2, 0x11, 1, 3, 0x11, 1}) // of each component: name, sampling, quantiser
	file = appendSegment(file, huffmanTables, tables)
	file = appendSegment(file, startOfScan, []byte{3, 1, 0x00, 2, 0x11, 3, 0x11}, []byte{0, 63, 0})
	return append(appendEscaped(file, scan), 0xff, endOfImage)
}

func appendSegment(file []byte, marker byte, parts ...[]byte) []byte {
	start := len(file) + 2
	file = append(file, 0xff, marker, 0, 0)
	for _, part := range parts {
		file = append(file, part...)
	}
	binary.BigEndian.PutUint16(file[start:], uint16(len(file)-start))
	return file
}

// appendEscaped follows each 0xff with a zero, so that it is not read as a marker.
func appendEscaped(file, scan []byte) []byte {
	for {
		end := bytes.IndexByte(scan, 0xff) + 1
		if end == 0 {
			return append(file, scan...)
		}
		file, scan = append(append(file, scan[:end]...), 0), scan[end:]
	}
}

// fit fills the book with the best codes for tokens. It appends their description (T.81, B.2.4.2) to tables, and
// returns the bits that the tokens will take.
func (book *codebook) fit(tables []byte, tokens []token) (_ []byte, scanBits int) {
	var counts [tableSymbol + 1]uint32
	for _, t := range tokens {
		counts[t&tableSymbol]++
	}
	// In the tokens' order: luma DC, luma AC, chroma DC, chroma AC.
	for table, name := range [4]byte{0x00, 0x10, 0x01, 0x11} {
		var lengthSpace [256]uint8
		var codes [256]uint16
		// No code may be all ones, so a symbol that never occurs takes a code and then gives it up.
		spare := [2]int{0x0c, 0xfb}[table%2]
		counts, lengths := counts[table<<8:][:spare+1], lengthSpace[:spare+1]
		counts[spare] = 1
		huffman.Lengths(lengths, counts, 16)
		lengths[spare] = 0
		huffman.Codes(codes[:], lengths)

		var used [256]uint16 // length, then symbol
		var perLength [17]byte
		n := 0
		for symbol, length := range lengths {
			if length != 0 {
				c := code{uint32(codes[symbol]) << (symbol & 15), uint32(length) + uint32(symbol&15)}
				book[table<<8|symbol] = c
				scanBits += int(counts[symbol]) * int(c.length)
				perLength[length]++
				used[n] = uint16(length)<<8 | uint16(symbol)
				n++
			}
		}
		slices.Sort(used[:n])
		tables = append(append(tables, name), perLength[1:]...)
		for _, u := range used[:n] {
			tables = append(tables, byte(u))
		}
	}
	return tables, scanBits
}

// bitWriter fills out, which has 8 bytes to spare, from the high bit of each byte down.
type bitWriter struct {
	out     []byte
	n       int
	pending uint64 // its low count bits do not yet make a byte
	count   uint32
}

func (w *bitWriter) put(bits, length uint32) {
	pending, count := w.pending<<(length&63)|uint64(bits), w.count+length
	binary.BigEndian.PutUint64(w.out[w.n:w.n+8], pending<<(-count&63))
	w.n, w.pending, w.count = w.n+int(count>>3), pending, count&7
}

func putTokensPortable(w *bitWriter, tokens []token, book *codebook) {
	for _, t := range tokens {
		c := book[t&tableSymbol]
		w.put(c.bits|uint32(t>>16), c.length)
	}
}
