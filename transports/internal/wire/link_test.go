package wire

import (
	"encoding/binary"
	"image"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/scripted"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/rfb"
)

// A slowLink carries a page's messages at 60 kB a second, which for this small screen is a poor link, across 150 ms.
type slowLink struct {
	*page
	desktop  *scripted.Desktop
	freeAt   time.Time
	ackedAt  map[uint32]time.Time
	received func(travelling)
}

func newSlowLink(p *page, desktop *scripted.Desktop) *slowLink {
	return &slowLink{page: p, desktop: desktop, ackedAt: map[uint32]time.Time{}, received: func(travelling) {}}
}

func (l *slowLink) run(d time.Duration) {
	const tick = time.Second / 120
	for range d / tick {
		time.Sleep(tick)
		known := len(l.onTheWay)
		l.fetch(l.desktop)
		for _, m := range l.onTheWay[known:] {
			l.freeAt = slices.MaxFunc([]time.Time{l.freeAt, time.Now()}, time.Time.Compare).Add(time.Duration(len(m.Head)+len(m.Body)) * time.Second / 60e3)
			l.ackedAt[m.Seq] = l.freeAt.Add(150 * time.Millisecond)
		}
		for len(l.onTheWay) > 0 && time.Now().After(l.ackedAt[l.onTheWay[0].Seq]) {
			m := l.onTheWay[0]
			l.deliver(0)
			l.received(m)
		}
	}
}

var player, caption = image.Rect(9, 7, 300, 150), image.Rect(70, 110, 230, 142)

// play shows frames of a film with a caption, and with text beside it that changes too.
func (l *slowLink) play(frames int) {
	words := scripted.Text(l.random, caption.Size())
	for range frames {
		l.desktop.Draw(func(c *rfb.Picture) image.Rectangle {
			c.Paint(player, scripted.Photo(l.random, player.Size()))
			c.Paint(caption, words)
			c.Paint(image.Rect(20, 151, 60, 167), scripted.Text(l.random, image.Pt(40, 16)))
			return c.Bounds()
		})
		l.run(time.Second / 30)
	}
}

func TestAFilmComesWholeAndTheTextAroundItExact(t *testing.T) {
	for video, kind := range map[bool]picture.Kind{true: picture.Video, false: picture.WebP} {
		synctest.Test(t, func(t *testing.T) {
			p, desktop, _ := startPage(t, 3)
			p.stream.Display(video, 1)
			l := newSlowLink(p, desktop)
			l.play(30)
			frames := 0
			l.received = func(m travelling) {
				if !slices.ContainsFunc(m.update.Ops(), func(op picture.Op) bool { return op.Kind == kind }) {
					return
				}
				if frames++; !slices.Equal(p.shown.Pix, m.truth.Pix) {
					t.Fatal("the page shows a picture that never existed")
				}
				for _, op := range m.update.Ops() {
					if op.Lossy() && slices.ContainsFunc(op.Painted(), func(r image.Rectangle) bool { return !r.In(player) || r.Overlaps(caption) }) {
						t.Fatalf("text was blurred by %v", op.Painted())
					}
				}
			}
			if l.play(45); frames < 30 {
				t.Errorf("video %v: %d of 45 frames came", video, frames)
			}
			p.settle(desktop)
		})
	}
}

func TestVideoStartsAfreshAfterAPrivateTakeover(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, desktop, screen := startPage(t, 4)
		p.stream.Display(true, 1)
		l := newSlowLink(p, desktop)
		_, err := screen.TakeOver(t.Context(), relay.Takeover{ViewerID: "page", Private: true})
		rig.Check(t, err)
		l.play(8)
		_, err = screen.EndTakeover(t.Context(), relay.Handback{ViewerID: "page"})
		rig.Check(t, err)

		// Were the newcomer sent the frames since the last key frame, it could look at each of them.
		defer p.viewer.Leave()
		p.viewer, err = screen.Join(relay.ViewerConfig{ID: "newcomer"})
		rig.Check(t, err)
		p.stream, p.onTheWay = Open(t.Context(), picture.FeedOf(p.viewer), ""), nil
		p.stream.Display(true, 1)
		clips := 0
		l.received = func(m travelling) {
			for _, op := range m.update.Ops() {
				if op.Kind == picture.Video {
					if clips++; clips == 1 && int(binary.BigEndian.Uint32(op.Data)) != len(op.Data)-4 {
						t.Error("the first clip reaches back before the present")
					}
				}
			}
		}
		if l.play(20); clips == 0 {
			t.Error("no video came")
		}
	})
}

func TestAPhotoThatComesBackInAnotherPlaceIsNotSentAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, desktop, _ := startPage(t, 5)
		l := newSlowLink(p, desktop)
		first, second := scripted.Photo(p.random, size), scripted.Photo(p.random, size)
		for _, photo := range [][]uint32{first, second} {
			show(desktop, photo)
			l.run(time.Second) // too short to become exact
		}
		const scrolled = 23
		show(desktop, slices.Concat(first[scrolled*size.X:], make([]uint32, scrolled*size.X)))
		l.received = func(m travelling) {
			if m.update.Patch != nil && !m.update.Patch.Refinement && len(m.Body) > 200 {
				t.Errorf("it took a message of %d bytes", len(m.Body))
			}
		}
		l.run(time.Second)
		p.settle(desktop)
	})
}
