package workload

import (
	"image"
	"image/color"
	"image/draw"
	"os"
	"strings"
	"time"

	"github.com/jezek/xgb/xproto"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/screenrelay/screenrelay/internal/rig"
)

var (
	// FilmArea is where a film plays. No edge of it lies on a tile's or a macroblock's.
	FilmArea = image.Rect(53, 107, 53+960, 107+540)
	// CaptionArea is the opaque text over it.
	CaptionArea = image.Rect(210, 465, 750, 501).Add(FilmArea.Min)
)

const (
	// FilmRate is in frames a second.
	FilmRate = 30
	// FilmLength is how long a film plays before it turns back, unless its footage is shorter.
	FilmLength = 11 * time.Second
	filmFrames = int(FilmLength/time.Second) * FilmRate
)

// A Film plays on a page of text. The X server holds its frames, so each appears at once and costs one copy.
type Film struct {
	display *rig.Display
	frames  []xproto.Drawable
}

// NewFilm shows the page, and passes each frame to learn as it will appear.
func NewFilm(tb rig.TB, display *rig.Display, footage Footage, learn func(*image.RGBA)) *Film {
	tb.Helper()
	f := &Film{display: display}
	display.Show(image.Point{}, pageAroundFilm(tb))
	display.HideCursor()
	caption := lettered(tb, CaptionArea.Size(), color.White, color.Black, 22, "  Five quacking zephyrs jolt my wax bed, 0123456789")
	for frame := range footage.frames(tb) {
		draw.Draw(frame, CaptionArea.Sub(FilmArea.Min), caption, image.Point{}, draw.Src)
		f.frames = append(f.frames, display.Upload(frame))
		learn(frame)
	}
	return f
}

// Script plays back and forth, and can be repeated. It tells of each frame just before it appears.
// Short footage begins backwards, so that its turn comes early and is the only one in FilmLength.
func (f *Film) Script(showing func(frame int)) (script Script) {
	period := 2*len(f.frames) - 2
	for i := range period {
		step := (i + period - (filmFrames - len(f.frames))) % period
		frame := min(step, period-step)
		script = append(script, Action{"frame", func() {
			showing(frame)
			f.display.Draw(FilmArea.Min, f.frames[frame], image.Rectangle{Max: FilmArea.Size()})
		}, time.Second / FilmRate})
	}
	return script
}

func pageAroundFilm(tb rig.TB) *image.RGBA {
	text, err := os.ReadFile(manual + "_sources/tutorial/appetite.rst.txt")
	rig.Check(tb, err)
	lines := strings.Split(strings.ReplaceAll(string(text), "\n\n", "\n"), "\n")[4:]
	page := lettered(tb, Size, color.Black, color.White, 32, "", "      A film among text")
	beside := image.Rect(FilmArea.Max.X+12, FilmArea.Min.Y, Size.X, Size.Y)
	below := image.Rect(FilmArea.Min.X, FilmArea.Max.Y+8, FilmArea.Max.X, Size.Y)
	draw.Draw(page, beside, lettered(tb, beside.Size(), color.Black, color.White, 13, lines...), image.Point{}, draw.Src)
	draw.Draw(page, below, lettered(tb, below.Size(), color.Black, color.White, 17, lines[45:]...), image.Point{}, draw.Src)
	return page
}

// lettered returns a picture of lines of smooth text, of a height in pixels.
func lettered(tb rig.TB, size image.Point, ink, paper color.Color, height int, lines ...string) *image.RGBA {
	typeface, err := opentype.Parse(goregular.TTF)
	rig.Check(tb, err)
	face, err := opentype.NewFace(typeface, &opentype.FaceOptions{Size: float64(height), DPI: 72, Hinting: font.HintingFull})
	rig.Check(tb, err)
	img := image.NewRGBA(image.Rectangle{Max: size})
	draw.Draw(img, img.Rect, image.NewUniform(paper), image.Point{}, draw.Src)
	for i, line := range lines {
		(&font.Drawer{Dst: img, Src: image.NewUniform(ink), Face: face, Dot: fixed.P(0, i*height*7/5+height*6/5)}).DrawString(line)
	}
	return img
}
