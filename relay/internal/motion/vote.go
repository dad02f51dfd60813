package motion

import (
	"cmp"
	"image"
	"math/bits"
	"slices"
	"sync"

	"github.com/screenrelay/screenrelay/relay/internal/frame"
)

// An anchor is a short run of pixels in the new frame. Anchors come in stacks of rowStep rows, so a scan of
// every rowStep-th row of the old frame meets one of each stack, whichever way the content moved.
const (
	anchorWidth = 32
	rowStep     = 16
	maxStacks   = 128
	tableBits   = 13
	ballotBits  = 12
	maxOffsets  = 3
	minVotes    = 3
	sieveBits   = 16
	runnerUp    = 6 // an offset counts if the winner has at most so many times its votes
)

type anchor struct {
	hash     uint64
	x, y     int16 // its last pixel
	repeated bool  // such as a border, which says nothing about where it came from
}

type anchorTable struct {
	anchors [1 << tableBits]anchor
	sieve   [1 << sieveBits / 64]uint64 // a bit for each anchor, which spares most looks into the far larger table
	row     []uint32
}

var anchorTables = sync.Pool{New: func() any { return new(anchorTable) }}

// roll extends a hash by one pixel. After anchorWidth more, a pixel has been shifted out.
func roll(hash uint64, pixel uint32) uint64 {
	return hash<<(64/anchorWidth) + uint64(pixel+1)*0x9E3779B97F4A7C15
}

func (t *anchorTable) slot(hash uint64) *anchor { return &t.anchors[hash>>(64-tableBits)] }

func (t *anchorTable) sieveBit(hash uint64) (word *uint64, bit uint64) {
	n := hash >> (64 - sieveBits)
	return &t.sieve[n/64], 1 << (n % 64)
}

// likelyOffsets returns the most plausible distances from a pixel's new place to its old one, best first.
func likelyOffsets(old, cur *frame.Frame, changed []image.Rectangle, area image.Rectangle) []image.Point {
	table := anchorTables.Get().(*anchorTable)
	defer anchorTables.Put(table)
	clear(table.anchors[:])
	clear(table.sieve[:])
	table.plant(cur, changed)

	// Each round scans rows from top to bottom. A scroll is clear after the first.
	var votes ballot
	var ranked []candidate
	for _, first := range [...]int{1, 3, 0, 2} {
		for y := area.Min.Y + first*rowStep + rowStep/2; y < area.Max.Y; y += 4 * rowStep {
			table.scan(old, area.Min.X&^(anchorWidth-1), min(area.Max.X+anchorWidth, old.Size.X), y, &votes)
		}
		if ranked = votes.ranked(); len(ranked) > 0 && ranked[0].votes >= runnerUp*minVotes {
			break
		}
	}
	return winners(ranked)
}

// A ballot counts votes for offsets. A terminal's grid scatters thousands of stray ones, so offsets
// share slots, where each stray vote cancels one of the occupant's.
type ballot [1 << ballotBits]candidate

type candidate struct {
	x, y  int16
	votes int32
}

func (b *ballot) vote(x, y int16) {
	switch c := &b[(uint32(uint16(x))<<16|uint32(uint16(y)))*0x9E3779B1>>(32-ballotBits)]; {
	case c.x == x && c.y == y:
		c.votes++
	case c.votes == 0:
		*c = candidate{x, y, 1}
	default:
		c.votes--
	}
}

func (b *ballot) ranked() (ranked []candidate) {
	for _, c := range b {
		if c.votes >= minVotes && (c.x != 0 || c.y != 0) {
			ranked = append(ranked, c)
		}
	}
	slices.SortFunc(ranked, func(p, q candidate) int {
		return cmp.Or(cmp.Compare(q.votes, p.votes), cmp.Compare(p.y, q.y), cmp.Compare(p.x, q.x))
	})
	return ranked
}

func winners(ranked []candidate) (offsets []image.Point) {
	// Words that recur on a page gather a few votes for offsets that are not worth checking.
	for _, c := range ranked[:min(len(ranked), maxOffsets)] {
		if c.votes*runnerUp >= ranked[0].votes {
			offsets = append(offsets, image.Pt(int(c.x), int(c.y)))
		}
	}
	return offsets
}

// plant spreads stacks of anchors evenly over the changed tiles.
func (t *anchorTable) plant(cur *frame.Frame, changed []image.Rectangle) {
	var stacks []image.Point
	for _, r := range changed {
		for y := r.Min.Y; y+rowStep/2 <= r.Max.Y; y += rowStep {
			if x := r.Min.X &^ (anchorWidth - 1); x+anchorWidth <= cur.Size.X {
				stacks = append(stacks, image.Pt(x, y))
			}
		}
	}
	// A stride that is prime to the count visits every stack, in a scattered order.
	planted := 0
	for n := 0; n < len(stacks) && planted < maxStacks; n++ {
		if t.plantStack(cur, stacks[n*1_000_003%len(stacks)]) {
			planted++
		}
	}
}

func (t *anchorTable) plantStack(cur *frame.Frame, at image.Point) (planted bool) {
	for i, part := range cur.Cells(image.Rect(at.X, at.Y, at.X+anchorWidth, at.Y+rowStep)) {
		pix := cur.Tiles[i].Pix
		for rows := pix.UnevenRows(part); rows != 0; rows &= rows - 1 {
			y := part.Min.Y + bits.TrailingZeros64(rows)
			var hash uint64
			for _, p := range pix.Row(part.Min.X, part.Max.X, y) {
				hash = roll(hash, p)
			}
			slot := t.slot(hash)
			*slot = anchor{hash: hash, x: int16(part.Max.X - 1), y: int16(y), repeated: slot.hash == hash}
			word, bit := t.sieveBit(hash)
			*word |= bit
			planted = planted || !slot.repeated
		}
	}
	return planted
}

// scan votes for each anchor that a row of the old frame has.
func (t *anchorTable) scan(old *frame.Frame, x0, x1, y int, votes *ballot) {
	row := t.gather(old, x0, x1, y)
	var hash uint64
	for start := 0; start < len(row); start += anchorWidth {
		end := min(start+anchorWidth, len(row))
		if start > 0 && frame.Flat(row[start-anchorWidth:end]) {
			continue // no anchor is flat, and the hash would stay as it is
		}
		for i, p := range row[start:end] {
			hash = roll(hash, p)
			if word, bit := t.sieveBit(hash); *word&bit == 0 {
				continue
			}
			if a := t.slot(hash); a.hash == hash && !a.repeated {
				votes.vote(int16(x0+start+i)-a.x, int16(y)-a.y)
			}
		}
	}
}

// gather copies a row out of its tiles, so that the waits for memory overlap. Unknown tiles come out black.
func (t *anchorTable) gather(old *frame.Frame, x0, x1, y int) []uint32 {
	t.row = slices.Grow(t.row[:0], x1-x0)[:x1-x0]
	clear(t.row)
	for x := x0; x < x1; x = x | (frame.Side - 1) + 1 {
		copy(t.row[x-x0:], old.Run(x, x1, y))
	}
	return t.row
}
