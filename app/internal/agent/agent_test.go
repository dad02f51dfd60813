package agent

import (
	"bytes"
	"image"
	"image/draw"
	"image/png"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func anySize(t *rapid.T, label string) image.Point {
	return image.Pt(rapid.IntRange(1, 70).Draw(t, label+" width"), rapid.IntRange(1, 70).Draw(t, label+" height"))
}

func TestPNGIsExact(t *testing.T) {
	photo := rig.Photo(image.Pt(150, 150), 1)
	draw.Draw(photo, image.Rect(0, 20, 150, 40), image.White, image.Point{}, draw.Src)
	rapid.Check(t, func(t *rapid.T) {
		corner := anySize(t, "corner")
		part := photo.SubImage(image.Rectangle{corner, corner.Add(anySize(t, "part"))}).(*image.RGBA)
		got, err := png.Decode(bytes.NewReader(encodePNG(part)))
		rig.Check(t, err)
		want := image.NewRGBA(part.Rect.Sub(corner))
		draw.Draw(want, want.Rect, part, corner, draw.Src)
		rig.Check(t, rig.Compare(want, got.(*image.RGBA)))
	})
}

func TestCoordinatesComeBackFromTheScreen(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		screen := anySize(t, "screen").Mul(29)
		s := space{Box{Width: rapid.IntRange(1, 2000).Draw(t, "width")}.Fit(screen), screen}
		want := image.Pt(rapid.IntRange(0, s.picture.X-1).Draw(t, "x"), rapid.IntRange(0, s.picture.Y-1).Draw(t, "y"))
		at, err := s.point("coordinate", []float64{float64(want.X), float64(want.Y)})
		rig.Check(t, err)
		if got := convert(at, s.screen, s.picture); got != want || !at.In(image.Rectangle{Max: screen}) {
			t.Fatalf("%v went to %v and came back as %v", want, at, got)
		}
	})
}

func TestKeyNamesAreThoseOfX(t *testing.T) {
	defined := map[string]uint64{}
	for _, header := range []string{"keysymdef.h", "XF86keysym.h"} {
		text, err := os.ReadFile("/usr/include/X11/" + header)
		rig.Check(t, err)
		for _, line := range regexp.MustCompile(`#define (\w*)XK_(\w+)\s+0x(\w+)`).FindAllStringSubmatch(string(text), -1) {
			defined[line[1]+line[2]], _ = strconv.ParseUint(line[3], 16, 32)
		}
	}
	for _, run := range keyRuns {
		for names := range strings.FieldsSeq(run) {
			name, _, _ := strings.Cut(names, "/")
			if got, _ := keysymOf(name); uint64(got) != defined[name] {
				t.Errorf("%s is %#x, and X has %#x", name, got, defined[name])
			}
		}
	}
}

func TestChords(t *testing.T) {
	for text, want := range map[string]chord{
		"ctrl++": {0xFFE3, '+'}, "CMD + PageDown": {0xFFEB, 0xFF56}, "shift+equal": {0xFFE1, '+'}, "Up": {0xFF52}, "0xff0d": {0xFF0D}, "я": {0x0100044F},
		"ctrl+": nil, "++a": nil, "hello": nil, "U110000": nil, "0x0": nil, "\x01": nil, strings.Repeat("a+", 8) + "a": nil,
	} {
		if got, err := parseChord(text); !slices.Equal(got, want) || (err == nil) != (want != nil) {
			t.Errorf("%q: %x, %v", text, got, err)
		}
	}
}
