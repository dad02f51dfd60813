package packed

import (
	"encoding/binary"
	"image"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/internal/codec/jpeg"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/scripted"
	"github.com/screenrelay/screenrelay/rfb"
)

// A studio changes a screen, and packs each change.
type studio struct {
	*rfb.Picture
	encoder Encoder
	random  *rand.Rand
	shelved [Shelves]*rfb.Picture
}

func newStudio(seed uint64, size image.Point) *studio {
	return &studio{Picture: rfb.NewPicture(size), random: rand.New(rand.NewPCG(seed, seed))}
}

func (s *studio) Read(dst []uint32, r image.Rectangle) { read(s.Picture, dst, r) }

func read(p *rfb.Picture, dst []uint32, r image.Rectangle) []uint32 {
	for y := range r.Dy() {
		copy(dst[y*r.Dx():], row(p, r, y))
	}
	return dst
}

func (s *studio) place(size image.Point) image.Rectangle {
	return image.Rectangle{Max: size}.Add(image.Pt(s.random.IntN(s.Size.X-size.X+1), s.random.IntN(s.Size.Y-size.Y+1)))
}

func (s *studio) somewhere() image.Rectangle {
	side := func(most int) int { return min(most, []int{1, 3, 1 + s.random.IntN(most), most}[s.random.IntN(4)]) }
	return s.place(image.Pt(side(s.Size.X), side(s.Size.Y)))
}

func (s *studio) pixels(r image.Rectangle, colour func(x, y int) uint32) {
	for y := range r.Dy() {
		for x := range r.Dx() {
			row(s.Picture, r, y)[x] = colour(x, y) & 0xFFFFFF
		}
	}
}

func (s *studio) photograph(r image.Rectangle) {
	s.pixels(r, func(x, y int) uint32 { return uint32(x*0x020101+y*0x010201) + s.random.Uint32N(4)*0x010101 })
}

func (s *studio) change() {
	e, r, shelf := &s.encoder, s.somewhere(), s.random.IntN(Shelves)
	switch from := s.place(r.Size()); s.random.IntN(9) {
	case 0:
		s.Copy(r, from.Min)
		e.Move(r, from.Min)
	case 1:
		if s.shelved[shelf] == nil {
			s.shelved[shelf] = &rfb.Picture{Size: s.Size, Pix: slices.Clone(s.Pix)}
			e.Shelve(shelf)
		} else {
			s.Paint(r, read(s.shelved[shelf], make([]uint32, r.Dx()*r.Dy()), from))
			e.Unshelve(r, from.Min, shelf)
		}
	case 2:
		s.photograph(r)
		e.Photo(r, s)
	case 3:
		colours := []uint32{2, 20, 1 << 24}[s.random.IntN(3)]
		s.pixels(r, func(int, int) uint32 { return s.random.Uint32N(colours) * 0x9E3779 })
		e.Paint(r, s)
	case 4:
		s.Fill(r, s.random.Uint32N(1<<24))
		e.Paint(r, s)
	case 5: // whatever is there, cut anywhere
		e.Paint(r, s)
	default:
		s.Paint(r, scripted.Text(rand.New(rand.NewPCG(1, s.random.Uint64N(4))), r.Size()))
		e.Paint(r, s)
	}
}

func (s *studio) block(draw func()) []byte {
	if s.encoder.Begin(s.Size); s.encoder.header.Whole {
		s.shelved = [Shelves]*rfb.Picture{}
		s.encoder.Paint(s.Bounds(), s)
	}
	draw()
	return slices.Clone(s.encoder.End(false, false))
}

func TestEveryPictureIsExactFromAnyWholeOne(t *testing.T) {
	s := newStudio(1, image.Pt(180, 110))
	var fromStart, fromKey Decoder
	whole, part := rfb.NewPicture(image.Pt(1, 1)), new(rfb.Picture)
	var sinceKey [][]byte
	for i := range 200 {
		if i%35 == 34 {
			s.encoder.Restart()
			if i == 104 {
				s.encoder.font = nil
			}
		} else if i%150 == 149 {
			s.Resize(s.Size.Add(image.Pt(17, -9)))
		}
		before := slices.Clone(s.Pix)
		block := s.block(func() {
			for range s.random.IntN(4) {
				s.change()
			}
		})
		h, _ := HeaderOf(block)
		if h.Key {
			sinceKey = nil
		}
		if h.Whole {
			fromKey, part = Decoder{}, new(rfb.Picture)
			for _, earlier := range sinceKey {
				rig.Check(t, fromKey.Skip(earlier))
			}
		}
		sinceKey = append(sinceKey, block)
		rig.Check(t, fromStart.Apply(block, whole))
		rig.Check(t, fromKey.Apply(block, part))
		if !slices.Equal(whole.Pix, s.Pix) || !slices.Equal(part.Pix, s.Pix) {
			t.Fatalf("picture %d is wrong", i)
		}
		for at := range before {
			if before[at] != s.Pix[at] && !image.Pt(at%s.Size.X, at/s.Size.X).In(h.Changed) {
				t.Fatalf("picture %d changes more than %v", i, h.Changed)
			}
		}
	}
}

func TestTextThatComesBackCostsNextToNothing(t *testing.T) {
	s := newStudio(2, image.Pt(800, 400))
	page := func(seed uint64) int {
		s.Paint(s.Bounds(), scripted.Text(rand.New(rand.NewPCG(seed, 1)), s.Size))
		return len(s.block(func() { s.encoder.Paint(s.Bounds(), s) }))
	}
	page(1)
	page(2)
	if fresh, again := page(3), page(2); 10*again > fresh {
		t.Errorf("a page takes %d bytes, and %d when it comes back", fresh, again)
	}
}

func TestAStillIsNearItsPhoto(t *testing.T) {
	s, r := newStudio(3, image.Pt(100, 60)), image.Rect(10, 20, 74, 52)
	got := new(rfb.Picture)
	rig.Check(t, new(Decoder).Apply(s.block(func() {
		s.Fill(r, 0x204080)
		s.encoder.Still(r, jpeg.Photo(read(s.Picture, make([]uint32, 64*32), r), r.Size(), 90))
	}), got))
	for i, want := range s.Pix {
		if off := minus(plus(got.Pix[i], 0x020202), want); off&^0x070707 != 0 {
			t.Fatalf("pixel %d is %06x, not %06x", i, got.Pix[i], want)
		}
	}
}

func TestAWholePictureFallsDueWithTheWorkOfDecoding(t *testing.T) {
	s := newStudio(4, image.Pt(1000, 500))
	s.photograph(s.Bounds())
	photos := 0
	for ; !s.encoder.RestartDue() && photos < 100; photos++ {
		s.block(func() { s.encoder.Photo(s.Bounds(), s) })
	}
	if photos < 5 || photos > 25 {
		t.Errorf("one is due after %d photos", photos)
	}
}

func TestDamageIsAnErrorAndNeverAWrongPicture(t *testing.T) {
	s := newStudio(5, image.Pt(120, 80))
	key, next := s.block(func() {
		for range 30 {
			s.change()
		}
	}), s.block(s.change)
	if err := new(Decoder).Apply(next, rfb.NewPicture(s.Size)); err == nil || !strings.Contains(err.Error(), "key picture") {
		t.Errorf("a block without its key gave %v", err)
	}
	for i := range 90 {
		block := slices.Clone(key)
		block[flagsAt+s.random.IntN(min(len(block)-flagsAt, 600))] ^= 1 << s.random.IntN(8)
		if i%3 == 0 {
			block = block[:HeaderSize+s.random.IntN(len(block)-HeaderSize)]
		}
		if err := new(Decoder).Apply(block, new(rfb.Picture)); err == nil || !strings.Contains(err.Error(), "checksum") {
			t.Fatalf("damage %d gave %v", i, err)
		}
		// Anyone can write a file with the right checksum, which must not crash its reader.
		binary.BigEndian.PutUint32(block[checksumAt:], checksum(block))
		_ = new(Decoder).Apply(block, new(rfb.Picture))
	}
}
