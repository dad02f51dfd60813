package frame

import (
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig/scripted"
	"github.com/screenrelay/screenrelay/internal/rig/workload"
	"github.com/screenrelay/screenrelay/rfb"
)

func pixelsOf(f *Frame) []uint32 {
	pix := make([]uint32, f.Size.X*f.Size.Y)
	f.Read(pix, f.Bounds())
	return pix
}

func TestBuilderFollowsAPlainPictureAndLeavesOldFramesAlone(t *testing.T) {
	size := image.Pt(331, 203)
	b, plain := NewBuilder(Black(size)), rfb.NewPicture(size)
	one, twin := rand.New(rand.NewPCG(1, 1)), rand.New(rand.NewPCG(1, 1))
	last, lastPixels := b.Commit(), slices.Clone(plain.Pix)
	for step := range 300 {
		for range 1 + step%3 {
			scripted.Scribble(one, b, size)
			scripted.Scribble(twin, plain, size)
		}
		f := b.Commit()
		if !slices.Equal(pixelsOf(f), plain.Pix) {
			t.Fatalf("step %d: the frame differs from the plain picture", step)
		}
		if !slices.Equal(pixelsOf(last), lastPixels) {
			t.Fatalf("step %d: the frame before was written to", step)
		}
		for i, tile := range f.Tiles {
			if (tile == last.Tiles[i]) != (*tile.Pix == *last.Tiles[i].Pix) {
				t.Fatalf("step %d: tile %d is shared if and only if it is unchanged", step, i)
			}
			if got, want := tile.Difference(last.Tiles[i], f.Cell(i)), tile.Pix.Difference(last.Tiles[i].Pix, f.Cell(i)); got != want {
				t.Fatalf("step %d: tile %d is said to differ in %v, not %v", step, i, got, want)
			}
		}
		last, lastPixels = f, slices.Clone(plain.Pix)
	}
}

func TestDamageWithoutChangeMakesNoFrame(t *testing.T) {
	size := image.Pt(100, 70)
	b := NewBuilder(Black(size))
	b.Fill(image.Rectangle{Max: size}, 0x123456)
	first := b.Commit()
	b.Fill(first.Bounds(), 0xFF123456) // only the padding byte differs
	b.Fill(image.Rect(5, 5, 9, 9), 0)
	b.Fill(image.Rect(5, 5, 9, 9), 0x123456)
	if b.Commit() != first {
		t.Fatal("a repaint with the same colours made a new frame")
	}
}

func TestPaintingBackNarrowsTheDifference(t *testing.T) {
	cell := image.Rect(0, 0, Side, Side)
	b := NewBuilder(Black(cell.Max))
	old := b.Commit()
	b.Fill(image.Rect(5, 5, 20, 9), 1)
	b.Fill(image.Rect(9, 0, 30, 30), 0)
	if got, want := b.Commit().Tiles[0].Difference(old.Tiles[0], cell), image.Rect(5, 5, 9, 9); got != want {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func TestResizeAndFitKeepTheSharedCorner(t *testing.T) {
	b := NewBuilder(Black(image.Pt(100, 100)))
	b.Fill(image.Rect(0, 0, 100, 100), 7)
	fitted := b.Commit().Fitted(image.Pt(200, 70))
	b.Resize(image.Pt(200, 70))
	for name, f := range map[string]*Frame{"resized": b.Commit(), "fitted": fitted} {
		for i, p := range pixelsOf(f) {
			if (p == 7) != (i%200 < 100) {
				t.Fatalf("%s: pixel %d is %x", name, i, p)
			}
		}
	}
}

func TestBlankTilesSharePixelsThatAreNeverWrittenAgain(t *testing.T) {
	size := image.Pt(3*Side, Side)
	b := NewBuilder(Black(size))
	var frames []*Frame
	for colour := range uint32(3 * maxFlatColours) {
		b.Fill(image.Rectangle{Max: size}, 1+colour)
		b.Fill(image.Rect(0, 0, 1, 1), 0)
		frames = append(frames, b.Commit())
	}
	for n, f := range frames {
		if f.Tiles[1].Pix != f.Tiles[2].Pix {
			t.Errorf("frame %d: two blank tiles have pixels of their own", n)
		}
		for i, p := range pixelsOf(f) {
			if want := uint32((1 + n) * min(i, 1)); p != want {
				t.Fatalf("frame %d: pixel %d is %x, want %x", n, i, p, want)
			}
		}
	}
}

func TestKernelsEqualTheirPortableTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 2000 {
		w, h := 1+random.IntN(Side), 1+random.IntN(8)
		stride, at := w+random.IntN(5), random.IntN(Side-w+1)
		src := make([]uint32, (h-1)*stride+w)
		for i := range src {
			src[i] = random.Uint32()
		}
		var fast, portable Pixels
		blockCopy(fast[at:], src, stride, w, h)
		blockCopyPortable(portable[at:], src, stride, w, h)
		if fast != portable {
			t.Fatalf("copy of %dx%d differs", w, h)
		}
		src[random.IntN(len(src))] ^= 1 << random.IntN(32)
		if blockEqual(fast[at:], src, stride, w, h) != blockEqualPortable(fast[at:], src, stride, w, h) {
			t.Fatalf("comparison of %dx%d differs", w, h)
		}
		portable[at+random.IntN(h)*Side+random.IntN(w)]++
		a, b, narrow := fast[at:], portable[at:], min(w, vectorPixels)
		if unequalRows(a, b, w, h) != unequalRowsPortable(a, b, w, h) || unequalColumns(a, b, narrow, h) != unequalColumnsPortable(a, b, narrow, h) {
			t.Fatalf("the unequal rows or columns of %dx%d differ", w, h)
		}
	}
}

// BenchmarkIngest takes in frames in which every pixel changed, band by band as they come from the server.
func BenchmarkIngest(b *testing.B) {
	shots := workload.Frames(b, workload.Browsing)
	last := shots[len(shots)-1]
	size := last.Rect.Size()
	frames := [2][]uint32{workload.Pixels(last), workload.Pixels(last)}
	for i := range frames[1] {
		frames[1][i] ^= 0x010101
	}
	b.Run("relay", func(b *testing.B) {
		builder := NewBuilder(Black(size))
		for n := 0; b.Loop(); n++ {
			for y := 0; y < size.Y; y += Side {
				band := image.Rect(0, y, size.X, min(y+Side, size.Y))
				builder.Paint(band, frames[n%2][y*size.X:band.Max.Y*size.X])
			}
			builder.Commit()
		}
	})
	b.Run("plain", func(b *testing.B) {
		into := make([]uint32, len(frames[0]))
		for n := 0; b.Loop(); n++ {
			copy(into, frames[n%2])
		}
	})
}
