package playback

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
)

const (
	signatureSize = int64(len("FBS 001.000\n"))
	// maxBlock holds a screen of 4K in Raw pixels twice over. It bounds what a damaged length can cost.
	maxBlock = 64 << 20
	// maxLeap tells most damaged times from true ones.
	maxLeap = 24 * 60 * 60 * second
)

// A block is one of an FBS file: a length, the data, padding and a time.
type block struct {
	at     instant
	data   []byte
	framed []byte
}

// idle reports whether it only says that time has passed: it is an update of no rectangles.
func (b block) idle() bool { return bytes.Equal(b.data, []byte{0, 0, 0, 0}) }

// blocks reads part of a file, from any block on. Unlike an fbs.Reader it knows offsets, and can look ahead.
// Its Read gives the file's bytes, but never those of two blocks, so a player reads no further than it has played.
type blocks struct {
	file   io.ReaderAt
	in     *bufio.Reader
	offset int64 // of the next block
	limit  int64
	at     instant // of the last block taken; times never go back
	err    error   // of the disk

	next    block
	hasNext bool
	ended   bool
	unread  []byte
}

func readBlocks(file io.ReaderAt, from mark, limit int64) *blocks {
	r := &blocks{file: file, in: bufio.NewReaderSize(nil, 32<<10), offset: from.Offset, at: from.At}
	r.extend(limit)
	return r
}

// extend lets it read on to a later limit, in a file that has grown.
func (r *blocks) extend(limit int64) {
	r.in.Reset(io.NewSectionReader(r.file, r.offset, limit-r.offset))
	r.limit, r.hasNext, r.ended = limit, false, false
}

// peek returns the next block, which is valid until another is read. There is none after one that is torn.
func (r *blocks) peek() (block, bool) {
	if !r.hasNext && !r.ended {
		r.hasNext = r.load()
		r.ended = !r.hasNext
	}
	return r.next, r.hasNext
}

func (r *blocks) load() bool {
	head, err := r.in.Peek(4)
	if err != nil {
		return r.fail(err)
	}
	size := framedSize(head)
	if size > maxBlock || size > r.limit-r.offset {
		return false
	}
	framed := slices.Grow(r.next.framed[:0], int(size))[:size]
	if _, err := io.ReadFull(r.in, framed); err != nil {
		return r.fail(err)
	}
	var whole bool
	r.next, whole = cutBlock(framed, r.at)
	return whole
}

func framedSize(head []byte) int64 {
	length := int64(binary.BigEndian.Uint32(head))
	return 4 + length + -length&3 + 4
}

// cutBlock returns the block with which data begins, unless that is torn or plainly damaged. before is the time of the last one.
func cutBlock(data []byte, before instant) (b block, whole bool) {
	if len(data) < 4 || framedSize(data) > int64(len(data)) {
		return b, false
	}
	b.framed = data[:framedSize(data)]
	b.data, b.at = data[4:][:binary.BigEndian.Uint32(data)], max(before, instant(binary.BigEndian.Uint32(b.framed[len(b.framed)-4:])))
	return b, len(b.data) > 0 && b.at-before <= maxLeap
}

func (r *blocks) fail(err error) bool {
	if !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		r.err = err
	}
	return false
}

func (r *blocks) take() (block, bool) {
	b, ok := r.peek()
	if ok {
		r.hasNext, r.at, r.offset = false, b.at, r.offset+int64(len(b.framed))
	}
	return b, ok
}

func (r *blocks) Read(p []byte) (int, error) {
	if len(r.unread) == 0 {
		b, ok := r.take()
		if !ok {
			return 0, io.EOF
		}
		r.unread = b.framed
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}
