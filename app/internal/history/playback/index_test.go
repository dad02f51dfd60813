package playback_test

import (
	"errors"
	"image"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// changes is enough for some marks and snapshots.
const changes = 900

func TestEveryFormatGivesExactPicturesWithAndWithoutItsIndex(t *testing.T) {
	for _, format := range formats {
		t.Run(format, func(t *testing.T) {
			inArchive(t, func(a *archive) {
				length := changes
				if format == "packed" { // whose marks are its key pictures
					length = 210
				}
				file, pictures := scribble(format, 1, length)
				a.put(0, file)
				a.wantPictures(pictures, length/5-7)

				var size int64
				files := a.index()
				for _, path := range files {
					info, err := os.Stat(path)
					rig.Check(a, err)
					if size += info.Size(); info.Mode() != 0o600 {
						a.Errorf("%s has the mode %v", path, info.Mode())
					}
				}
				if packed := format == "packed"; packed && (len(files) != 1 || size > 2<<10) || !packed && len(files) != 2 {
					a.Errorf("the index is %v, of %d bytes", files, size)
				}
				a.restart()
				a.wantPictures(pictures, length/9-4)
				a.wantPlayed(pictures, length*2/3-20) // from before the resize
			})
		})
	}
}

// wantPlayed plays a scribble from one of its pictures, copying only what is said to have changed.
func (a *archive) wantPlayed(pictures []*image.RGBA, from int) {
	cursor := a.seek(time.Duration(from) * 100 * ms)
	defer cursor.Close()
	var shown *image.RGBA
	for _, want := range pictures[from:] {
		got, changed := imageOf(cursor.Picture()), cursor.Now().Changed
		if changed == got.Rect {
			shown = got
		}
		for y := changed.Min.Y; y < changed.Max.Y; y++ {
			copy(shown.Pix[shown.PixOffset(changed.Min.X, y):], got.Pix[got.PixOffset(changed.Min.X, y):][:4*changed.Dx()])
		}
		rig.SamePicture(a, want, shown)
		_, err := cursor.Next(a.Context())
		rig.Check(a, err)
	}
	if _, err := cursor.Next(a.Context()); cursor.Now().Absent != "gap" || !errors.Is(err, io.EOF) {
		a.Errorf("the end is %+v and then %v", cursor.Now(), err)
	}
}

func TestShortcutsFollowMovedPixels(t *testing.T) {
	inArchive(t, func(a *archive) {
		for seed := range uint64(10) {
			file, pictures := scribble("raw", seed, 30)
			a.put(0, file)
			a.restart()
			a.wantPictures(pictures, 1)
		}
	})
}

func TestSeekingDoesNotHoldTheFile(t *testing.T) {
	inArchive(t, func(a *archive) {
		f := newFilm("raw", small)
		for i := range 300 {
			f.show(time.Duration(i)*s, uint32(i))
		}
		a.put(0, f.Bytes())
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		a.wantAt(s, "1")
		a.wantAt(290*s, "122")
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > uint64(f.Len()/2) {
			a.Errorf("two seeks took %d bytes, in a file of %d", after.TotalAlloc-before.TotalAlloc, f.Len())
		}
	})
}

// Damage near the start of a file would spoil all of it, so a right picture shows that decoding began later.
func TestSeekingBeginsAtASnapshot(t *testing.T) {
	inArchive(t, func(a *archive) {
		file, pictures := scribble("zrle", 1, changes)
		name := a.put(0, file)
		a.index()
		info, err := os.Stat(a.path(name))
		rig.Check(a, err)
		clear(file[5<<10 : 50<<10])
		a.write(name, file)
		rig.Check(a, os.Chtimes(a.path(name), time.Time{}, info.ModTime()))
		a.restart()
		a.wantPictures(pictures, changes)
	})
}

func TestABadIndexCostsOnlyTime(t *testing.T) {
	file, pictures := scribble("raw", 1, 300)
	spoil := func(ending string, how func([]byte) []byte) func(*archive, []string) {
		return func(a *archive, files []string) {
			for _, path := range files {
				if data, _ := os.ReadFile(path); strings.Contains(path, ending) {
					rig.Check(a, os.WriteFile(path, how(data), 0o600))
				}
			}
		}
	}
	tear := func(data []byte) []byte { return data[:len(data)-9] }
	flip := func(data []byte) []byte { data[len(data)-20] ^= 1; return data }
	for name, harm := range map[string]func(*archive, []string){
		"torn outline": spoil(".outline", tear), "torn snapshots": spoil(".snapshots", tear),
		"damaged outline": spoil(".outline", flip), "damaged snapshots": spoil(".snapshots", flip),
	} {
		t.Run(name, func(t *testing.T) {
			inArchive(t, func(a *archive) {
				a.put(0, file)
				files := a.index()
				snapshots, err := os.ReadFile(files[1])
				rig.Check(a, err)
				harm(a, files)
				a.restart()
				a.wantPictures(pictures, 70)
				if again, _ := os.ReadFile(a.index()[1]); string(again) != string(snapshots) {
					a.Error("the index has not been mended")
				}
			})
		})
	}
	t.Run("unwritable", func(t *testing.T) {
		inArchive(t, func(a *archive) {
			a.put(0, file)
			a.write("recordings.index", nil)
			a.index()
			a.wantPictures(pictures, 70)
		})
	})
}

func TestTheIndexFollowsItsFiles(t *testing.T) {
	inArchive(t, func(a *archive) {
		file, pictures := scribble("raw", 1, 300)
		name := a.put(0, file[:len(file)*2/3])
		a.index()
		a.write(name, file) // it grows
		a.wantPictures(pictures, 70)
		a.index()

		for seed, changes := range []int{400, 200} { // another is copied over it
			file, pictures = scribble("raw", uint64(seed+2), changes)
			a.write(name, file)
			a.wantPictures(pictures, 70)
			a.restart()
			a.wantPictures(pictures, 70)
			a.index()
		}
		rig.Check(a, os.Remove(a.path(name)))
		a.wantAt(time.Second, "gap")
		if files := a.index(); len(files) > 0 {
			a.Errorf("%v outlive their recording", files)
		}
	})
}
