package region

import (
	"image"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestARegionHoldsEachOfItsPixelsOnce(t *testing.T) {
	const side = 24
	random := rand.New(rand.NewPCG(1, 1))
	var g Region
	var want [side * side]int
	mark := func(counts *[side * side]int, r image.Rectangle, change func(int) int) {
		for i := range counts {
			if image.Pt(i%side, i/side).In(r) {
				counts[i] = change(counts[i])
			}
		}
	}
	for range 500 {
		r := image.Rect(random.IntN(side), random.IntN(side), random.IntN(side), random.IntN(side))
		before, copied, present := g, slices.Clone(g), random.IntN(2)
		if mark(&want, r, func(int) int { return present }); present == 1 {
			g = g.With(r)
		} else {
			g = g.Without(r)
		}
		var got [side * side]int
		for _, part := range g {
			mark(&got, part, func(n int) int { return n + 1 })
		}
		if got != want || !slices.Equal(before, copied) {
			t.Fatalf("%v became %v by %v", copied, g, r)
		}
	}
}

func TestStripsJoinIntoOneRectangle(t *testing.T) {
	g := Region{}.With(image.Rect(0, 0, 9, 2)).With(image.Rect(0, 4, 9, 6)).With(image.Rect(0, 2, 9, 4))
	if !slices.Equal(g, Region{image.Rect(0, 0, 9, 6)}) {
		t.Errorf("they are %v", g)
	}
}
