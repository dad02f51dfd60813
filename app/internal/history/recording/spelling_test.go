package recording_test

import (
	"bytes"
	"errors"
	"image"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/screenrelay/screenrelay/internal/codec/fbs"
	"github.com/screenrelay/screenrelay/internal/codec/packed"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/scripted"
	"github.com/screenrelay/screenrelay/rfb"
)

// A shot is a step of an archive that drew something.
type shot struct {
	fbs.Step
	picture *rfb.Picture
}

// archived plays an archive of one file.
func archived(t *testing.T, dir string) (shots []shot, file []byte) {
	t.Helper()
	synctest.Wait()
	paths, _ := filepath.Glob(filepath.Join(dir, "*.fbs"))
	if len(paths) != 1 {
		t.Fatalf("the archive has the files %v", paths)
	}
	file, err := os.ReadFile(paths[0])
	rig.Check(t, err)
	player, err := fbs.NewPlayer(bytes.NewReader(file))
	rig.Check(t, err)
	for {
		step, err := player.Next()
		if errors.Is(err, io.EOF) {
			return shots, file
		}
		if rig.Check(t, err); !step.Changed.Empty() {
			shots = append(shots, shot{step, &rfb.Picture{Size: player.Picture().Size, Pix: slices.Clone(player.Picture().Pix)}})
		}
	}
}

func (d *desk) show(pix []uint32) {
	d.Draw(func(p *rfb.Picture) image.Rectangle { p.Paint(p.Bounds(), pix); return p.Bounds() })
}

func TestAnArchiveHasPhotosExactlyFromTheirFirstMoment(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, dir, random := newDesk(t), t.TempDir(), rand.New(rand.NewPCG(2, 2))
		pages := [][]uint32{scripted.Text(random, size), scripted.Photo(random, size), scripted.Photo(random, size)}
		d.show(pages[0])
		startArchive(t, d, dir, 1e9)
		var grown []int
		for _, page := range []int{1, 2, 1} {
			time.Sleep(time.Second)
			_, before := archived(t, dir)
			d.show(pages[page])
			time.Sleep(250 * time.Millisecond)
			shots, after := archived(t, dir)
			if grown = append(grown, len(after)-len(before)); !slices.Equal(shots[len(shots)-1].picture.Pix, pages[page]) {
				t.Errorf("page %d is not exact", page)
			}
		}
		if 20*grown[2] > grown[0] {
			t.Errorf("a photo takes %d bytes, and %d when it comes back", grown[0], grown[2])
		}
	})
}

func TestAnArchiveHasAWholePictureNowAndThen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, dir, random := newDesk(t), t.TempDir(), rand.New(rand.NewPCG(3, 3))
		home, other := scripted.Photo(random, size), scripted.Photo(random, size)
		startArchive(t, d, dir, 1e9)
		for i := range 130 {
			if time.Sleep(500 * time.Millisecond); i%5 == 4 {
				d.show(home) // from a shelf, which each whole picture empties
				continue
			}
			for at := range other {
				other[at] = (other[at] + 0x010101) & 0xFFFFFF
			}
			d.show(other)
		}
		time.Sleep(time.Second)
		shots, file := archived(t, dir)
		blocks, err := fbs.NewReader(bytes.NewReader(file))
		rig.Check(t, err)
		whole := 0
		for block, _, err := blocks.ReadBlock(); err == nil; block, _, err = blocks.ReadBlock() {
			if h, _ := packed.HeaderOf(block); h.Whole {
				whole++
			}
		}
		if whole < 2 || whole > 20 {
			t.Errorf("%d of %d pictures are whole", whole, len(shots))
		}
		rig.SamePicture(t, d.Picture().Image(), shots[len(shots)-1].picture.Image())
	})
}

func TestAnArchiveMarksWhatIsNotTheScreen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, dir := newDesk(t), t.TempDir()
		d.fill(0x00FFFF)
		startArchive(t, d, dir, 1e9)
		expect := func(when string, notice bool) {
			time.Sleep(3 * time.Second)
			shots, _ := archived(t, dir)
			if last := shots[len(shots)-1]; last.Notice != notice {
				t.Errorf("%s, the picture is a notice: %v", when, last.Notice)
			}
			for _, s := range shots {
				if isScreen := s.picture.Pix[0] == 0x00FFFF; showsSecret(s.picture) || isScreen == s.Notice {
					t.Fatalf("%s, the picture at %v has %06x, and is a notice: %v", when, s.At, s.picture.Pix[0], s.Notice)
				}
			}
		}
		expect("at first", false)
		writeLease(t, d.dir, "human", 1)
		d.fill(secret)
		expect("in a takeover", true)
		d.fill(0x00FFFF)
		writeLease(t, d.dir, "agent", 2)
		expect("after it", false)
		d.flow <- struct{}{}
		expect("with the screen frozen", true)
		<-d.flow
		expect("when it has thawed", false)
	})
}

func TestALongFilmIsRecordedSlowlyAndEndsExact(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, dir, random := newDesk(t), t.TempDir(), rand.New(rand.NewPCG(4, 4))
		startArchive(t, d, dir, 16e6)
		frames := [][]uint32{scripted.Photo(random, size), scripted.Photo(random, size), scripted.Photo(random, size), scripted.Photo(random, size)}
		for i := range 100 {
			time.Sleep(100 * time.Millisecond)
			d.show(frames[i%len(frames)])
		}
		time.Sleep(3 * time.Second)
		shots, _ := archived(t, dir)
		var inSecond [14]int
		for _, s := range shots {
			inSecond[s.At/time.Second]++
		}
		if inSecond[0] < 8 || inSecond[9] != 1 {
			t.Errorf("pictures in each second: %v", inSecond)
		}
		if !shots[len(shots)-1].Sharpens {
			t.Error("the film was never lossy")
		}
		rig.SamePicture(t, d.Picture().Image(), shots[len(shots)-1].picture.Image())
	})
}
