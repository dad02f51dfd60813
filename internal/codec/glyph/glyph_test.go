package glyph

import (
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig/glyphreader"
	"github.com/screenrelay/screenrelay/internal/rig/scripted"
	"github.com/screenrelay/screenrelay/rfb"
)

var size = image.Pt(330, 200)

type viewer struct {
	t       *testing.T
	tracker Tracker
	reader  glyphreader.Reader
}

// show returns the pixels of a piece, and the delta that it took.
func (v *viewer) show(p *Piece, size image.Point) ([]uint32, Delta) {
	delta := v.tracker.Prepare([]*Piece{p})
	if delta.Forget {
		v.reader = glyphreader.Reader{}
	}
	for _, d := range delta.Definitions {
		v.reader.Define(d.Generation, d.Data)
	}
	pix, err := v.reader.Pixels(p.Generation(), p.Data, size)
	if err != nil {
		v.t.Fatal(err)
	}
	return pix, delta
}

func (v *viewer) check(piece *Piece, pix []uint32, area image.Rectangle) Delta {
	v.t.Helper()
	got, delta := v.show(piece, area.Size())
	for y := range area.Dy() {
		if !slices.Equal(got[y*area.Dx():][:area.Dx()], pix[(area.Min.Y+y)*size.X+area.Min.X:][:area.Dx()]) {
			v.t.Fatalf("row %d of %v is wrong", y, area)
		}
	}
	return delta
}

func TestAnyAreaOfAnyDesktopComesBackExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var d Dictionary
	steady, sporadic := &viewer{t: t}, &viewer{t: t}
	desktop, encoded := rfb.NewPicture(size), 0
	for step := range 300 {
		if step%10 == 0 {
			desktop.Paint(desktop.Bounds(), scripted.Text(random, size))
		}
		area := scripted.Scribble(random, desktop, size).Inset(-random.IntN(40)).Intersect(desktop.Bounds())
		piece := d.Encode(desktop.Pix, size.X, area)
		if piece == nil {
			continue
		}
		encoded++
		if steady.check(piece, desktop.Pix, area); random.IntN(5) == 0 {
			sporadic.check(piece, desktop.Pix, area)
		}
	}
	if encoded < 150 {
		t.Errorf("only %d areas were taken for text", encoded)
	}
}

func TestAFullDictionaryStartsAgainAndOldPiecesStillWork(t *testing.T) {
	random, whole := rand.New(rand.NewPCG(2, 2)), image.Rectangle{Max: size}
	var d Dictionary
	v, text := &viewer{t: t}, scripted.Text(random, size)
	first := d.Encode(text, size.X, whole)
	v.check(first, text, whole)
	for tint := uint32(1); d.Generation() == first.Generation(); tint++ {
		pix := slices.Clone(text)
		for i := range pix {
			pix[i] ^= tint
		}
		piece := d.Encode(pix, size.X, whole)
		if d.Bytes() > generationBytes || tint > 1000 {
			t.Fatalf("after %d pages the dictionary holds %d bytes", tint, d.Bytes())
		}
		if piece.Generation() != first.Generation() && !v.check(piece, pix, whole).Forget {
			t.Error("the viewer kept the old generation")
		}
	}
	v.check(first, text, whole)
}

func TestViewersShareDefinitionsAndGetOnlyThoseTheyLack(t *testing.T) {
	var d Dictionary
	text := scripted.Text(rand.New(rand.NewPCG(3, 3)), size)
	page := []*Piece{d.Encode(text, size.X, image.Rectangle{Max: size})}
	word := []*Piece{d.Encode(text, size.X, image.Rect(0, 0, 32, 16))}
	var first, second, late Tracker
	all := first.Prepare(page).Definitions[0]
	if second.Prepare(page).Definitions[0] != all {
		t.Error("the same definitions were encoded twice")
	}
	if few := late.Prepare(word).Definitions[0]; 4*len(few.Data) > len(all.Data) {
		t.Errorf("a word took %d bytes of definitions, and the page %d", len(few.Data), len(all.Data))
	}
	if allocations := testing.AllocsPerRun(10, func() { first.Prepare(page) }); allocations > 0 {
		t.Errorf("a viewer that has every glyph cost %v allocations", allocations)
	}
}

func TestAPhotoIsRefusedAndLeavesNothingBehind(t *testing.T) {
	var d Dictionary
	if d.Encode(scripted.Photo(rand.New(rand.NewPCG(4, 4)), size), size.X, image.Rectangle{Max: size}) != nil || d.Bytes() > 0 {
		t.Error("a photo was taken for text")
	}
}
