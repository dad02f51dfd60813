package jpeg

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/screenrelay/screenrelay/relay/internal/huffman"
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
	scan := book.write(e.scan[:cap(e.scan)], e.tokens)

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

// write codes tokens into scan, which has 8 bytes to spare, and returns the part that it filled.
func (book *codebook) write(scan []byte, tokens []token) []byte {
	var pending uint64 // its low count bits are not yet part of a whole byte
	var count uint32
	n := 0
	put := func(bits uint64, length uint32) {
		pending, count = pending<<(length&63)|bits, count+length
		binary.BigEndian.PutUint64(scan[n:n+8], pending<<(-count&63))
		n, count = n+int(count>>3), count&7
	}
	for ; len(tokens) >= 2; tokens = tokens[2:] { // two take at most 54 bits
		a, b := book[tokens[0]&tableSymbol], book[tokens[1]&tableSymbol]
		put(uint64(a.bits|uint32(tokens[0]>>16))<<(b.length&63)|uint64(b.bits|uint32(tokens[1]>>16)), a.length+b.length)
	}
	for _, t := range tokens {
		put(uint64(book[t&tableSymbol].bits|uint32(t>>16)), book[t&tableSymbol].length)
	}
	put(0x7f, 7) // pads the last byte with ones
	return scan[:n]
}
