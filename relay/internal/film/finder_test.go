package film

import (
	"image"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig/scripted"
	"github.com/screenrelay/screenrelay/relay/internal/frame"
	"github.com/screenrelay/screenrelay/relay/internal/region"
)

var (
	screenSize = image.Pt(480, 320)
	player     = image.Rect(37, 21, 357, 201)
	subtitle   = image.Rect(101, 150, 299, 183)
)

// A cinema is a page of text with a player on it.
type cinema struct {
	*frame.Builder
	Finder
	random *rand.Rand
}

func newCinema() *cinema {
	c := &cinema{Builder: frame.NewBuilder(frame.Black(screenSize)), random: rand.New(rand.NewPCG(1, 1))}
	c.write(image.Rectangle{Max: screenSize})
	c.Fill(player.Inset(-2), 0xFFFFFF)
	c.look()
	return c
}

func (c *cinema) write(r image.Rectangle) { c.Paint(r, scripted.Text(c.random, r.Size())) }

func (c *cinema) shoot(r image.Rectangle) { c.Paint(r, scripted.Photo(c.random, r.Size())) }

func (c *cinema) look() *Area {
	defer time.Sleep(time.Second / 30)
	return c.Observe(c.Commit())
}

// play draws some frames, and returns the area of the last.
func (c *cinema) play(frames int, draw func()) (area *Area) {
	for range frames {
		draw()
		area = c.look()
	}
	return area
}

func wantParts(t *testing.T, area *Area, want region.Region) {
	t.Helper()
	if area == nil || len(area.Parts.Without(want...))+len(want.Without(area.Parts...)) > 0 {
		t.Fatalf("the moving area is %+v, want %v", area, want)
	}
}

func TestAFilmIsFoundToThePixelAroundItsCaption(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCinema()
		film := func() { c.shoot(player) }
		wantParts(t, c.play(movingFrames, film), region.Region{player})

		words := scripted.Text(c.random, subtitle.Size())
		subtitled := func() { film(); c.Paint(subtitle, words) }
		wantParts(t, c.play(2+captionCheck, subtitled), region.Region{player}.Without(subtitle))
		words = scripted.Text(c.random, subtitle.Size())
		wantParts(t, c.play(1, subtitled), region.Region{player}.Without(subtitle))

		last := c.play(1, film)
		wantParts(t, last, region.Region{player})
		if beside := c.play(1, func() { c.write(image.Rect(0, 250, 480, 320)) }); beside != last {
			t.Errorf("text beside the film changed its area to %+v", beside)
		}
		time.Sleep(pause)
		if after := c.play(1, film); after != nil {
			t.Errorf("one frame after a pause is taken for a film: %+v", after)
		}
	})
}

func TestWhatIsNoFilm(t *testing.T) {
	tall := scripted.Photo(rand.New(rand.NewPCG(2, 2)), image.Pt(player.Dx(), 1000))
	for name, draw := range map[string]func(c *cinema, n int){
		"text that changes":    func(c *cinema, _ int) { c.write(player) },
		"a photo that scrolls": func(c *cinema, n int) { c.Paint(player, tall[7*n*player.Dx():]) },
		"a small animation":    func(c *cinema, _ int) { c.shoot(image.Rect(50, 50, 130, 130)) },
		"a slide show":         func(c *cinema, _ int) { time.Sleep(pause); c.shoot(player) },
	} {
		synctest.Test(t, func(t *testing.T) {
			c := newCinema()
			for n := range 12 {
				if draw(c, n); c.look() != nil {
					t.Fatalf("%s is taken for a film", name)
				}
			}
		})
	}
}

func TestAPageThatReplacesAFilmEndsItAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCinema()
		c.play(5, func() { c.shoot(player) })
		if area := c.play(1, func() { c.write(image.Rectangle{Max: screenSize}) }); area != nil {
			t.Errorf("its text would go as %+v", area)
		}
	})
}

func TestAPhotoThatScrollsBesideAFilmDoesNotJoinIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, below := newCinema(), image.Rect(player.Min.X, player.Max.Y+4, player.Max.X, screenSize.Y)
		c.shoot(below)
		c.look()
		time.Sleep(time.Second)
		c.play(movingFrames+1, func() { c.shoot(player) })
		c.Copy(below.Sub(image.Pt(0, 9)), below.Min)
		wantParts(t, c.play(2*movingFrames, func() { c.shoot(player.Sub(image.Pt(0, 9))) }), region.Region{player.Sub(image.Pt(0, 9))})
	})
}

func TestAStillCameraKeepsOneWindow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCinema()
		c.shoot(player)
		c.look()
		time.Sleep(time.Second)
		var windows []image.Rectangle
		for n := range 12 {
			c.shoot(image.Rect(0, 0, 160, 160).Add(player.Min).Add(image.Pt(10*n, 10)))
			if area := c.look(); area != nil {
				windows = slices.Compact(append(windows, area.Window))
			}
		}
		if !slices.Equal(windows, []image.Rectangle{player}) {
			t.Errorf("each of %v would take a key frame", windows)
		}
	})
}
