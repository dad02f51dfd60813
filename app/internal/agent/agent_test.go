package agent

import (
	"image"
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
		for _, line := range regexp.MustCompile(`#define (\w*)XK_(\w+)\s+(_EVDEVK\()?0x(\w+)`).FindAllStringSubmatch(string(text), -1) {
			keysym, _ := strconv.ParseUint(line[4], 16, 32)
			if line[3] != "" {
				keysym += 0x10081000
			}
			defined[line[1]+line[2]] = keysym
		}
	}
	for name, want := range defined {
		// A newer X may have more names.
		if got, known := keysymOf(name); known && uint64(got) != want {
			t.Errorf("%s is %#x, and X has %#x", name, got, want)
		} else if !known {
			delete(defined, name)
		}
	}
	if len(defined) < 2400 {
		t.Errorf("only %d of X's names are known", len(defined))
	}
	for name, others := range otherNames {
		for other := range strings.FieldsSeq(others) {
			if got, _ := keysymOf(strings.ToUpper(other)); got == 0 || uint64(got) != defined[name] {
				t.Errorf("%s is %#x, not %s", other, got, name)
			}
		}
	}
}

func TestChords(t *testing.T) {
	for text, want := range map[string]chord{
		"ctrl++": {0xFFE3, shiftL, '+'}, "CMD + PageDown": {0xFFEB, 0xFF56}, "shift+equal": {0xFFE1, '+'}, "Up": {0xFF52}, "0xff0d": {0xFF0D}, "я": {0x0100044F},
		"Ctrl+C": {0xFFE3, 'c'}, "Control+Shift+T": {0xFFE3, shiftL, 'T'}, "A": {shiftL, 'A'}, "ISO_Left_Tab": {shiftL, tab}, "shift+eacute": {shiftL, 'É'},
		"EACUTE": {'é'}, "ARROWLEFT": {0xFF51}, "Backspace": {0xFF08}, "page-up": {0xFF55}, "SPACE": {' '}, "KeyA": {'a'}, "Numpad7": {0xFFB7},
		"36": nil, "a-": nil, "ctrl-c": nil, "Terminate_Server": nil,
		"ctrl+": nil, "++a": nil, "hello": nil, "U110000": nil, "0x0": nil, "\x01": nil, strings.Repeat("a+", 8) + "a": nil,
	} {
		if got, err := parseChord(text); !slices.Equal(got, want) || (err == nil) != (want != nil) {
			t.Errorf("%q: %x, %v", text, got, err)
		}
	}
}

func TestADragPassesEachPointOfItsPath(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		point := rapid.Custom(func(t *rapid.T) image.Point { return anySize(t, "point").Mul(rapid.IntRange(1, 20).Draw(t, "scale")) })
		from, path := point.Draw(t, "from"), rapid.SliceOfN(point, 1, 5).Draw(t, "path")
		moves, left := planMoves(from, path, minDragMoves), slices.Compact(append([]image.Point{from}, path...))[1:]
		for _, m := range moves {
			if len(left) > 0 && m.to == left[0] {
				left = left[1:]
			}
		}
		if len(left) > 0 || len(moves) < minDragMoves || distance(from, moves[0].to) > 4 || moves[len(moves)-1].to != path[len(path)-1] {
			t.Fatalf("from %v through %v: %v", from, path, moves)
		}
	})
}
