package rfb_test

import (
	"image"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/rfb"
)

// loop is a peer that says its greeting and then one thing for ever.
type loop struct{ next, again []byte }

func (l *loop) Read(b []byte) (int, error) {
	if len(l.next) == 0 {
		l.next = l.again
	}
	n := copy(b, l.next)
	l.next = l.next[n:]
	return n, nil
}

func (*loop) Write(b []byte) (int, error) { return io.Discard.Write(b) }

// blindCanvas leaves only the client's own work to measure.
type blindCanvas struct{ rfb.Canvas }

func (*blindCanvas) Paint(image.Rectangle, []uint32) {}

var desktop = image.Rect(0, 0, 1440, 900)

func rawFrame() []byte {
	return update(rfb.AppendRaw(nil, desktop, make([]byte, 4*desktop.Dx()*desktop.Dy())))
}

// receiver returns a function that decodes frame once more.
func receiver(tb testing.TB, frame []byte) func() {
	client, err := rfb.NewClient(&loop{next: greeting(desktop.Max), again: frame}, rfb.ClientConfig{})
	rig.Check(tb, err)
	canvas := new(blindCanvas)
	return func() {
		if _, err := client.Receive(canvas); err != nil {
			tb.Fatal(err)
		}
	}
}

// AllocsPerRun rounds down, which forgives the pool's rare misses.
func TestRawAllocatesNothing(t *testing.T) {
	frame := update(rfb.AppendRaw(nil, image.Rect(0, 0, 64, 64), make([]byte, 4*64*64)))
	same(t, testing.AllocsPerRun(2000, receiver(t, frame)), 0)
}

func TestInputAllocatesNothing(t *testing.T) {
	messages := wire(3, 1, []u16{1, 2, 3, 4}, 4, 1, 0, 0, u32('a'), 5, 0, u32(0), 248, 0, 0, 0, u32(1), 2, "hi")
	server, err := rfb.Accept(&loop{next: []byte(viewerGreeting), again: messages}, rfb.ServerInit{Size: smallScreen})
	rig.Check(t, err)
	client, err := rfb.NewClient(&loop{next: greeting(smallScreen)}, rfb.ClientConfig{})
	rig.Check(t, err)
	same(t, testing.AllocsPerRun(100, func() {
		for range 4 {
			if _, err := server.Receive(); err != nil {
				t.Fatal(err)
			}
		}
		if client.SendKey('a', true) != nil || client.RequestUpdate(desktop, true) != nil {
			t.Fatal("a send failed")
		}
	}), 0)
}

// textFrame is a screen of sparse marks in self-contained palette rectangles.
func textFrame(colours int) []byte {
	random, stride := rand.New(rand.NewPCG(1, 1)), desktop.Dx()
	if colours == 2 {
		stride /= 8
	}
	var rects [][]byte
	for y := 0; y < desktop.Dy(); y += 60 {
		indices := make([]byte, stride*60)
		for range len(indices) / 20 {
			indices[random.IntN(len(indices))] = byte(random.IntN(colours))
		}
		r := image.Rect(0, y, desktop.Dx(), y+60)
		rects = append(rects, rfb.AppendTightPalette(nil, r, rfb.NativeFormat(), y/60, make([]uint32, colours), deflate(indices)))
	}
	return update(rects...)
}

// BenchmarkReceive decodes whole frames. Its baseline is one copy of a frame's pixels.
func BenchmarkReceive(b *testing.B) {
	from, to := rawFrame(), rawFrame()
	for _, c := range []struct {
		name string
		run  func()
	}{
		{"copy", func() { copy(to, from) }},
		{"raw", receiver(b, from)},
		{"tight 2 colours", receiver(b, textFrame(2))},
		{"tight 64 colours", receiver(b, textFrame(64))},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			b.SetBytes(int64(len(from)))
			for b.Loop() {
				c.run()
			}
		})
	}
}
