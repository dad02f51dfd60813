// Package huffman builds the canonical prefix codes that deflate and JPEG share. Every piece of a picture gets
// codes of its own, so building them allocates nothing and takes time linear in the alphabet.
package huffman

import "slices"

const (
	maxSymbols = 288
	maxLength  = 16
)

// leaf is a symbol in its low 16 bits under its count, so that leaves sort by count.
type leaf uint64

// Lengths sets the code length, at most limit, of each of up to 288 symbols: 0 where its count is 0.
// The code is complete unless there is a single symbol, which gets one bit.
func Lengths(lengths []uint8, counts []uint32, limit int) {
	clear(lengths)
	var space [maxSymbols]leaf
	leaves := rarestFirst(&space, counts)
	perLength := [maxLength + 1]int{1: len(leaves)}
	if len(leaves) > 2 {
		perLength = leavesPerDepth(leaves, limit)
	}
	for length := limit; length > 0; length-- {
		for _, l := range leaves[:perLength[length]] {
			lengths[uint16(l)] = uint8(length)
		}
		leaves = leaves[perLength[length]:]
	}
}

// Codes sets each symbol's canonical code: shorter codes come first, and equal lengths go in symbol order.
func Codes(codes []uint16, lengths []uint8) {
	var perLength, next [maxLength + 1]uint16
	for _, length := range lengths {
		if length != 0 {
			perLength[length]++
		}
	}
	for length := 1; length <= maxLength; length++ {
		next[length] = (next[length-1] + perLength[length-1]) << 1
	}
	for symbol, length := range lengths {
		if length != 0 {
			codes[symbol] = next[length]
			next[length]++
		}
	}
}

// rarestFirst sorts the symbols in use. Most counts are small and go by counting; only the rest are compared.
func rarestFirst(sorted *[maxSymbols]leaf, counts []uint32) []leaf {
	const large = 127
	var used [maxSymbols]leaf
	n := 0
	for symbol, count := range counts {
		used[n] = leaf(count)<<16 | leaf(symbol)
		n += int((uint64(count) + 1<<32 - 1) >> 32) // 1 if count > 0, without a branch
	}
	if n <= 12 {
		slices.Sort(sorted[:copy(sorted[:], used[:n])])
		return sorted[:n]
	}
	var starts [large + 1]uint16
	for _, l := range used[:n] {
		starts[min(l>>16, large)]++
	}
	total := uint16(0)
	for count, symbols := range &starts {
		starts[count], total = total, total+symbols
	}
	firstLarge := starts[large]
	for _, l := range used[:n] {
		start := &starts[min(l>>16, large)]
		sorted[*start] = l
		*start++
	}
	slices.Sort(sorted[firstLarge:n])
	return sorted[:n]
}

// leavesPerDepth builds Huffman's tree from two queues, the leaves and the branches made so far, and counts the
// leaves on each level.
func leavesPerDepth(leaves []leaf, limit int) (perDepth [maxLength + 1]int) {
	const none = 1 << 62
	var leafWeight, branchWeight [maxSymbols + 1]int64
	var parent [maxSymbols]uint16 // of a branch
	for i, l := range leaves {
		leafWeight[i], branchWeight[i] = int64(l>>16), none
	}
	leafWeight[len(leaves)] = none
	root := len(leaves) - 2
	nextLeaf, nextBranch := 0, 0
	for made := 0; made <= root; made++ {
		var weight int64
		for range 2 {
			l, b := leafWeight[nextLeaf], branchWeight[nextBranch]
			tookBranch := int(uint64(b-l) >> 63)
			weight += min(l, b)
			parent[nextBranch] = uint16(made) // overwritten later if the leaf was taken
			nextBranch += tookBranch
			nextLeaf += 1 - tookBranch
		}
		branchWeight[made] = weight
	}

	// Each branch turns one leaf of its level into two of the next. A branch that would sink below the limit
	// splits the deepest leaf that has room instead, which keeps the code complete.
	var depth [maxSymbols]uint8
	perDepth[1] = 2
	for branch := root - 1; branch >= 0; branch-- {
		depth[branch] = depth[parent[branch]] + 1
		level := min(int(depth[branch]), limit-1)
		for perDepth[level] == 0 {
			level--
		}
		perDepth[level]--
		perDepth[level+1] += 2
	}
	return perDepth
}
