package wire

import (
	"encoding/binary"
	"image"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/scripted"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/rfb"
)

var size = image.Pt(330, 200)

// A page applies updates without decoding them: each operation paints the true pixels of when it was planned.
type page struct {
	t       *testing.T
	random  *rand.Rand
	shown   *rfb.Picture
	slots   map[int][]uint32
	shelves [picture.Shelves + 1]*rfb.Picture

	viewer   *relay.Viewer
	stream   *Stream
	onTheWay []travelling
	applied  map[uint32]bool
	encoded  int // operations with pixels
}

type travelling struct {
	sent
	truth *rfb.Picture
}

func cut(p *rfb.Picture, r image.Rectangle) (pix []uint32) {
	for y := r.Min.Y; y < r.Max.Y; y++ {
		pix = append(pix, p.Pix[y*p.Size.X+r.Min.X:][:r.Dx()]...)
	}
	return pix
}

func (p *page) connect(screen *relay.Screen) {
	if p.viewer != nil {
		p.viewer.Leave()
	}
	var err error
	p.viewer, err = screen.Join(relay.ViewerConfig{ID: "page"})
	rig.Check(p.t, err)
	p.stream, p.onTheWay, p.applied = Open(p.t.Context(), picture.FeedOf(p.viewer), "cache"), nil, map[uint32]bool{}
}

func (p *page) fetch(desktop *scripted.Desktop) {
	synctest.Wait()
	truth := sync.OnceValue(desktop.Picture)
	for _, ok := p.stream.Next(); ok; _, ok = p.stream.Next() {
		p.onTheWay = append(p.onTheWay, travelling{p.stream.unpainted[len(p.stream.unpainted)-1], truth()})
	}
}

// deliverOne applies any message that its head allows.
func (p *page) deliverOne() {
	for _, i := range p.random.Perm(len(p.onTheWay)) {
		m := p.onTheWay[i]
		if slices.ContainsFunc(slices.Collect(slices.Chunk(m.Head[6:][:4*int(m.Head[5])], 4)), func(seq []byte) bool { return !p.applied[binary.BigEndian.Uint32(seq)] }) {
			continue
		}
		p.deliver(i)
		return
	}
}

func (p *page) deliver(i int) {
	m := p.onTheWay[i]
	p.apply(m.update, m.truth)
	p.applied[m.Seq], p.onTheWay = true, slices.Delete(p.onTheWay, i, i+1)
	rig.Check(p.t, p.stream.Painted(append(binary.BigEndian.AppendUint32([]byte{TypePainted}, m.Seq), 0)))
}

func (p *page) apply(u picture.Update, truth *rfb.Picture) {
	if u.Shelve > 0 {
		p.shelves[u.Shelve] = &rfb.Picture{Size: size, Pix: slices.Clone(p.shown.Pix)}
	}
	for _, op := range u.Ops() {
		switch op.Kind {
		case picture.Copy:
			p.shown.Copy(op.Rect, op.From)
		case picture.Unshelve:
			p.shown.Paint(op.Rect, cut(p.shelves[op.Shelf], op.Rect.Add(op.From.Sub(op.Rect.Min))))
		default:
			for _, r := range op.Painted() {
				p.shown.Paint(r, cut(truth, r))
			}
			if op.Kind != picture.Fill {
				p.encoded++
			}
		}
	}
	eachTile := func(runs []picture.Run, do func(image.Rectangle, int)) {
		for _, run := range runs {
			for i := range run.Tiles {
				do(image.Rect(0, 0, 64, 64).Add(run.Rect.Min).Add(image.Pt(64*i, 0)).Intersect(run.Rect), run.Slot+i)
			}
		}
	}
	eachTile(u.Recall, func(r image.Rectangle, slot int) { p.shown.Paint(r, p.slots[slot]) })
	eachTile(u.Keep, func(r image.Rectangle, slot int) { p.slots[slot] = cut(p.shown, r) })
}

func (p *page) settle(desktop *scripted.Desktop) {
	p.t.Helper()
	for quiet := 0; quiet < 20; quiet++ {
		time.Sleep(50 * time.Millisecond)
		for p.fetch(desktop); len(p.onTheWay) > 0; quiet = 0 {
			p.deliverOne()
		}
	}
	if !slices.Equal(p.shown.Pix, desktop.Picture().Pix) {
		p.t.Fatal("the page settled on a wrong picture")
	}
}

func startPage(t *testing.T, seed uint64) (*page, *scripted.Desktop, *relay.Screen) {
	desktop := scripted.New(size)
	t.Cleanup(desktop.Close)
	screen, err := relay.Open(relay.Config{Dial: desktop.Dial, LeaseDir: t.TempDir(), Logger: slog.New(slog.DiscardHandler)})
	rig.Check(t, err)
	t.Cleanup(func() { _ = screen.Close() })
	p := &page{t: t, random: rand.New(rand.NewPCG(seed, 0)), shown: rfb.NewPicture(size), slots: map[int][]uint32{}}
	p.connect(screen)
	return p, desktop, screen
}

func show(desktop *scripted.Desktop, pix []uint32) {
	desktop.Draw(func(c *rfb.Picture) image.Rectangle {
		c.Paint(c.Bounds(), pix)
		return c.Bounds()
	})
}

func TestNoOrderThatHeadsAllowGivesAWrongPixel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, desktop, screen := startPage(t, 1)
		seen := [][]uint32{desktop.Picture().Pix}
		for step := range 600 {
			switch p.random.IntN(30) {
			case 0:
				p.connect(screen) // what was on its way is lost
			case 1, 2, 3:
				show(desktop, seen[p.random.IntN(len(seen))])
			case 4, 5, 6:
				seen = append(seen, desktop.Picture().Pix)
				time.Sleep(400 * time.Millisecond)
			default:
				desktop.Draw(func(c *rfb.Picture) image.Rectangle { return scripted.Scribble(p.random, c, size) })
			}
			time.Sleep(30 * time.Millisecond)
			p.fetch(desktop)
			for range p.random.IntN(3) {
				p.deliverOne()
			}
			if step%25 == 24 {
				p.settle(desktop)
			}
		}
		if recalled := screen.Stats().CacheHits["tile"]; recalled < 50 {
			t.Errorf("only %d tiles came from the cache", recalled)
		}
	})
}

func TestAPictureSeenBeforeCostsNoPixelsEvenAfterAReconnect(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, desktop, screen := startPage(t, 2)
		tabs := [][]uint32{scripted.Text(p.random, size), scripted.Photo(p.random, size)}
		for _, tab := range tabs {
			show(desktop, tab)
			p.settle(desktop)
		}
		p.encoded = 0
		for _, tab := range tabs {
			show(desktop, tab)
			p.settle(desktop)
			p.connect(screen)
			p.settle(desktop)
		}
		if p.encoded > 0 {
			t.Errorf("%d pieces were sent again", p.encoded)
		}

		for range 2 * picture.CacheSlots / 24 { // round the slots twice
			show(desktop, scripted.Text(p.random, size))
			p.settle(desktop)
		}
		show(desktop, tabs[0])
		p.settle(desktop)
		if len(p.slots) != picture.CacheSlots {
			t.Errorf("the page has %d slots in use", len(p.slots))
		}
	})
}
