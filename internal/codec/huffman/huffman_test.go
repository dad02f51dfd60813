package huffman

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// leastBits is the cost of an optimal code of any depth: the sum of the weights that Huffman's method merges.
func leastBits(counts []uint32) (total int) {
	var weights []int
	for _, count := range counts {
		if count > 0 {
			weights = append(weights, int(count))
		}
	}
	for ; len(weights) > 1; weights = weights[1:] {
		slices.Sort(weights)
		weights[1] += weights[0]
		total += weights[1]
	}
	return total
}

func TestLengthsAreCompleteLimitedAndOptimal(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		limit := []int{7, 15, 16}[rng.IntN(3)]
		counts, spread := make([]uint32, 2+rng.IntN(min(1<<limit, maxSymbols)-1)), 1+rng.IntN(24)
		for symbol := range counts {
			counts[symbol] = rng.Uint32N(2 << rng.IntN(spread))
		}
		counts[0]++
		counts[1]++
		lengths := make([]uint8, len(counts))
		Lengths(lengths, counts, limit)

		space, total := 0, 0
		for symbol, length := range lengths {
			if (length == 0) != (counts[symbol] == 0) || int(length) > limit {
				t.Fatalf("a count of %d got length %d under a limit of %d", counts[symbol], length, limit)
			}
			if length > 0 {
				space, total = space+1<<(limit-int(length)), total+int(length)*int(counts[symbol])
			}
		}
		if space != 1<<limit {
			t.Fatalf("lengths %v fill %d of %d codes", lengths, space, 1<<limit)
		}
		if least := leastBits(counts); int(slices.Max(lengths)) < limit && total != least {
			t.Fatalf("counts %v take %d bits, want %d", counts, total, least)
		}
	}
}

func TestLoneSymbolGetsOneBit(t *testing.T) {
	lengths := []uint8{9, 9, 9}
	if Lengths(lengths, []uint32{0, 5, 0}, 15); !slices.Equal(lengths, []uint8{0, 1, 0}) {
		t.Errorf("got %v", lengths)
	}
}

func TestCodesOfTheExampleInRFC1951(t *testing.T) {
	codes := make([]uint16, 8)
	Codes(codes, []uint8{3, 3, 3, 3, 3, 2, 4, 4})
	if want := []uint16{0b010, 0b011, 0b100, 0b101, 0b110, 0b00, 0b1110, 0b1111}; !slices.Equal(codes, want) {
		t.Errorf("got %b, want %b", codes, want)
	}
}
