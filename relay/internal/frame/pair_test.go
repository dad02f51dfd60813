package frame

import (
	"image"
	"math/rand/v2"
	"testing"
)

func TestPairsFindEveryUnequalPixel(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for range 1000 {
		size := image.Pt(1+random.IntN(Side), 1+random.IntN(Side))
		place := func() image.Point { return image.Pt(128+random.IntN(Side-size.X+1), 64+random.IntN(Side-size.Y+1)) }
		r, from := image.Rectangle{Max: size}.Add(place()), place()
		var a, b Pixels
		var rows uint64
		var bounds image.Rectangle
		for range random.IntN(5) { // some fall outside r, where they must not count
			at := image.Pt(128+random.IntN(Side), 64+random.IntN(Side))
			if a.Row(at.X, at.X+1, at.Y)[0] = 1 << random.IntN(24); at.In(r) {
				rows |= 1 << (at.Y - r.Min.Y)
				bounds = bounds.Union(image.Rectangle{at, at.Add(image.Pt(1, 1))})
			}
		}
		left, right := size.X, size.X
		if rows != 0 {
			left, right = bounds.Min.X-r.Min.X, r.Max.X-bounds.Max.X
		}
		pair := a.Against(r, &b, from)
		if pair.UnequalRows() != rows || pair.EqualLeft() != left || pair.EqualRight() != right {
			t.Fatalf("%v: got rows %x and margins %d, %d, want %x and %d, %d", r, pair.UnequalRows(), pair.EqualLeft(), pair.EqualRight(), rows, left, right)
		}
		if got := a.Difference(&b, r); got != bounds {
			t.Fatalf("%v: the difference is %v, want %v", r, got, bounds)
		}
		var uneven uint64
		for y := range size.Y {
			if !Flat(a.Row(r.Min.X, r.Max.X, r.Min.Y+y)) {
				uneven |= 1 << y
			}
		}
		if got := a.UnevenRows(r); got != uneven {
			t.Fatalf("%v: the uneven rows are %x, want %x", r, got, uneven)
		}
	}
}
