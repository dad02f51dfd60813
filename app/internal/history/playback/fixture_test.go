package playback_test

import (
	"bytes"
	"compress/zlib"
	"context"
	"encoding/binary"
	"fmt"
	"image"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/history/journal"
	"github.com/screenrelay/screenrelay/app/internal/history/playback"
	"github.com/screenrelay/screenrelay/app/internal/history/recording"
	"github.com/screenrelay/screenrelay/internal/codec/fbs"
	"github.com/screenrelay/screenrelay/internal/codec/packed"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/rfb"
)

const ms = time.Millisecond

// origin is where the tests' times count from: a day before a bubble's clock begins.
var origin = time.Date(1999, 12, 31, 0, 0, 0, 0, time.UTC)

// An archive is a screen's directory.
type archive struct {
	*testing.T
	dir     string
	journal *journal.Journal
	*playback.Library
}

func inArchive(t *testing.T, test func(*archive)) {
	synctest.Test(t, func(t *testing.T) {
		a := &archive{T: t, dir: t.TempDir()}
		rig.Check(t, os.Mkdir(a.path("recordings"), 0o700))
		a.restart()
		test(a)
	})
}

func (a *archive) path(name string) string { return filepath.Join(a.dir, name) }

func (a *archive) restart() {
	log := slog.New(slog.DiscardHandler)
	a.journal = journal.Open(a.dir, "desk", log)
	a.Library = playback.Open(recording.Folder(a.path("recordings")), a.path("audit.jsonl"), a.journal, log)
}

// index lets the library work in the background for a minute, and returns the files of its index.
func (a *archive) index() []string {
	ctx, cancel := context.WithTimeout(a.Context(), time.Minute)
	defer cancel()
	a.Library.Run(ctx)
	files, _ := filepath.Glob(a.path("recordings.index/*"))
	return files
}

func (a *archive) write(name string, data []byte) {
	rig.Check(a, os.WriteFile(a.path(name), data, 0o600))
}

// put stores a recording that begins at a time, and returns its name.
func (a *archive) put(start time.Duration, data []byte) string {
	name := "recordings/" + origin.Add(start).Format("20060102T150405.000Z.fbs")
	a.write(name, data)
	return name
}

// told names a moment: by its absence, or by the colour of its first pixel.
func told(moment playback.Moment, picture *rfb.Picture) string {
	if picture == nil {
		return string(moment.Absent)
	}
	return fmt.Sprintf("%x", picture.Pix[0]&0xFFFFFF)
}

func (a *archive) seek(at time.Duration) *playback.Cursor {
	a.Helper()
	cursor, err := a.Seek(a.Context(), origin.Add(at))
	rig.Check(a, err)
	return cursor
}

// wantStory checks what playing from a time tells, as "TIME WHAT", and that seeking agrees on both sides of each change.
func (a *archive) wantStory(from time.Duration, want ...string) {
	a.Helper()
	cursor := a.seek(from)
	defer cursor.Close()
	before := told(cursor.Now(), cursor.Picture())
	got := []string{before}
	for next, more := cursor.Peek(); more; next, more = cursor.Peek() {
		at := next.At
		if now := told(cursor.Now(), cursor.Picture()); now != before {
			a.Errorf("looking ahead to %v has turned %s into %s", at, before, now)
		}
		moment, err := cursor.Next(a.Context())
		rig.Check(a, err)
		if moment.Absent != next.Absent {
			a.Errorf("%q was foreseen at %v, and %q came", next.Absent, at, moment.Absent)
		}
		a.wantAt(at.Sub(origin)-ms, before)
		before = told(moment, cursor.Picture())
		a.wantAt(at.Sub(origin), before)
		got = append(got, fmt.Sprint(moment.At.Sub(origin), " ", before))
	}
	if !slices.Equal(got, want) {
		a.Errorf("the story is\n%q, want\n%q", got, want)
	}
}

func (a *archive) wantAt(at time.Duration, want string) {
	a.Helper()
	rig.Check(a, a.Visit(a.Context(), origin.Add(at), func(moment playback.Moment, picture *rfb.Picture) error {
		if got := told(moment, picture); got != want {
			a.Errorf("at %v there is %s, want %s", at, got, want)
		}
		return nil
	}))
}

// A film is a recording in the making, in one of the formats.
type film struct {
	bytes.Buffer
	format  string
	out     *fbs.Writer
	picture *rfb.Picture
	at      time.Duration

	rects   []byte
	count   int
	resized bool
	zipped  bytes.Buffer
	zipper  *zlib.Writer
	packer  packed.Encoder
	begun   bool

	notice, sharpens bool // of the next picture, if packed
}

var (
	formats = []string{"packed", "tight", "raw", "zrle"}
	small   = image.Pt(150, 100)
)

func newFilm(format string, size image.Point) *film {
	f := &film{format: format, picture: rfb.NewPicture(size)}
	f.out = fbs.NewWriter(&f.Buffer)
	f.zipper, _ = zlib.NewWriterLevel(&f.zipped, 2)
	_ = f.out.WriteBlock(fbs.Greeting(size, "desk"), 0)
	return f
}

func (f *film) Read(dst []uint32, r image.Rectangle) {
	for y := range r.Dy() {
		copy(dst[y*r.Dx():], f.picture.Pix[(r.Min.Y+y)*f.picture.Size.X+r.Min.X:][:r.Dx()])
	}
}

func (f *film) begin() {
	if f.count++; !f.begun {
		f.packer.Begin(f.picture.Size)
		f.begun = true
	}
}

//go:norace
func (f *film) paint(r image.Rectangle, colour func() uint32) {
	pix := make([]uint32, r.Dx()*r.Dy())
	for i := range pix {
		pix[i] = colour()
	}
	f.picture.Paint(r, pix)
	switch f.begin(); f.format {
	case "packed":
		f.packer.Paint(r, f)
	case "raw":
		raw, _ := binary.Append(nil, binary.LittleEndian, pix)
		f.rects = rfb.AppendRaw(f.rects, r, raw)
	case "tight":
		data := rfb.NativeFormat().AppendTightPixels(nil, pix)
		if f.zipper.Reset(&f.zipped); len(data) >= 12 {
			data = f.zip(data)
		}
		f.rects = rfb.AppendTightPixels(f.rects, r, rfb.NativeFormat(), f.count, data)
	case "zrle": // whose one stream runs through the whole file
		f.rects = rfb.AppendZRLE(f.rects, r, f.zip(f.rawTiles(r)))
	}
}

//go:norace
func (f *film) rawTiles(r image.Rectangle) (tiles []byte) {
	for y := r.Min.Y; y < r.Max.Y; y += 64 {
		for x := r.Min.X; x < r.Max.X; x += 64 {
			tile := image.Rect(x, y, x+64, y+64).Intersect(r)
			pix := make([]uint32, tile.Dx()*tile.Dy())
			f.Read(pix, tile)
			tiles = append(tiles, 0)
			for _, p := range pix {
				tiles = append(tiles, byte(p), byte(p>>8), byte(p>>16))
			}
		}
	}
	return tiles
}

func (f *film) zip(plain []byte) []byte {
	f.zipped.Reset()
	_, _ = f.zipper.Write(plain)
	_ = f.zipper.Flush()
	return f.zipped.Bytes()
}

func (f *film) move(r image.Rectangle, from image.Point) {
	f.picture.Copy(r, from)
	if f.begin(); f.format == "packed" {
		f.packer.Move(r, from)
	}
	f.rects = rfb.AppendCopyRect(f.rects, r, from)
}

func (f *film) resize(size image.Point) {
	f.picture.Resize(size)
	f.resized = true
}

// stillUntil notes the time each second, up to a time.
func (f *film) stillUntil(at time.Duration) *film {
	for f.at+time.Second <= at {
		f.at += time.Second
		_ = f.out.WriteBlock(rfb.AppendUpdateHeader(nil, 0), f.at)
	}
	return f
}

// end writes what has been drawn as the picture at a time.
func (f *film) end(at time.Duration) *film {
	block := append(rfb.AppendUpdateHeader(nil, f.count), f.rects...)
	if f.format == "packed" {
		block = f.packer.End(f.notice, f.sharpens)
	} else if f.resized {
		block = append(rfb.AppendDesktopSize(rfb.AppendUpdateHeader(nil, 1), f.picture.Size), block...)
	}
	_ = f.out.WriteBlock(block, at)
	f.at, f.rects, f.count, f.begun, f.resized, f.notice, f.sharpens = at, nil, 0, false, false, false, false
	return f
}

func plain(colour uint32) func() uint32 { return func() uint32 { return colour } }

// show makes the screen one colour at a time.
func (f *film) show(at time.Duration, colour uint32) *film {
	f.stillUntil(at-ms).paint(f.picture.Bounds(), plain(colour))
	return f.end(at)
}

// hide shows a notice at a time, as ff6123d drew it.
func (f *film) hide(at time.Duration) *film {
	f.stillUntil(at-ms).paint(f.picture.Bounds(), plain(0x3F1020))
	if f.notice = true; f.format != "packed" {
		top := (f.picture.Size.Y - 72) / 2
		f.paint(image.Rect(0, top, f.picture.Size.X, top+72), plain(0x202020))
		f.paint(image.Rect(60, top+30, 90, top+32), plain(0xFFFFFF))
	}
	return f.end(at)
}

// scribble makes a film of random changes, one each 100 ms, and returns it with its pictures.
func scribble(format string, seed uint64, changes int) (file []byte, pictures []*image.RGBA) {
	random, f := rand.New(rand.NewPCG(seed, 0)), newFilm(format, small)
	noise := func() uint32 { return random.Uint32() & 0xC0C0C1 }
	for i := range changes {
		if i == changes*2/3 {
			f.resize(image.Pt(131, 117))
		}
		if i == 0 || f.resized || format == "packed" && i%20 == 0 {
			f.packer.Restart()
			f.paint(f.picture.Bounds(), noise)
		}
		for range 1 + random.IntN(3) {
			size := image.Pt(1+random.IntN(f.picture.Size.X), 1+random.IntN(f.picture.Size.Y))
			place := func() image.Point {
				return image.Pt(random.IntN(f.picture.Size.X-size.X+1), random.IntN(f.picture.Size.Y-size.Y+1))
			}
			if r := (image.Rectangle{Max: size}).Add(place()); random.IntN(2) == 0 {
				f.move(r, place())
			} else {
				f.paint(r, noise)
			}
		}
		f.end(time.Duration(i) * 100 * ms)
		pictures = append(pictures, imageOf(f.picture))
	}
	return f.Bytes(), pictures
}

// imageOf is Picture.Image, which takes ten times as long when the race detector watches each pixel.
//
//go:norace
func imageOf(picture *rfb.Picture) *image.RGBA {
	img := image.NewRGBA(picture.Bounds())
	for i, v := range slices.Clone(picture.Pix) { // which it does watch
		*(*[4]byte)(img.Pix[4*i:]) = [4]byte{byte(v >> 16), byte(v >> 8), byte(v), 0xFF}
	}
	return img
}

// wantPictures seeks every so many of a scribble's pictures.
func (a *archive) wantPictures(pictures []*image.RGBA, every int) {
	a.Helper()
	for i := len(pictures) - 1; i >= 0; i -= every {
		at := time.Duration(i) * 100 * ms
		cursor := a.seek(min(at+99*ms, time.Duration(len(pictures)-1)*100*ms))
		if cursor.Picture() == nil || !cursor.Now().At.Equal(origin.Add(at)) {
			a.Fatalf("at %v there is %+v", at, cursor.Now())
		}
		rig.SamePicture(a, pictures[i], imageOf(cursor.Picture()))
		cursor.Close()
	}
}
