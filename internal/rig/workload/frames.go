package workload

import (
	"bytes"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// recordingVersion names the cache. Raise it when a workload changes.
const recordingVersion = "1"

// maxFrames bounds a recording, which takes 5 MB a frame.
var maxFrames = map[string]int{Browsing: 80, Terminal: 16, Typing: 16, Motion: 16}

// Frames returns consecutive, distinct screenshots of the named workload. The
// first is its screen at rest; the last of Browsing is a screen full of text.
// They are recorded on first use, and kept in the user's cache directory.
func Frames(tb rig.TB, name string) []*image.RGBA {
	tb.Helper()
	return Sample(tb, name, maxFrames[name])
}

// Sample returns at most count of the [Frames], evenly spread and ending with the last.
func Sample(tb rig.TB, name string, count int) []*image.RGBA {
	tb.Helper()
	cache, err := os.UserCacheDir()
	rig.Check(tb, err)
	cache = filepath.Join(cache, "screenrelay", "frames-"+recordingVersion)
	defer rig.LockDir(tb, cache)()

	dir := filepath.Join(cache, name)
	if _, err := os.Stat(dir); err != nil {
		save(tb, dir, record(tb, name))
	}
	return load(tb, dir, count)
}

func record(tb rig.TB, name string) []*image.RGBA {
	tb.Helper()
	scope := rig.NewScope(tb)
	defer scope.Close() // the programs must not run beside the benchmark that asked
	x := rig.StartXvnc(scope, rig.XvncOptions{Size: Size})
	script := Prepare(scope, name, x.Display)
	frames := []*image.RGBA{x.Screenshot()}
	for _, action := range script {
		frames = append(frames, watch(x.Display, action, frames[len(frames)-1])...)
		if len(frames) >= maxFrames[name] {
			return frames[:maxFrames[name]]
		}
	}
	return frames
}

// watch performs the action, and returns the screens that follow the last one.
func watch(display *rig.Display, action Action, last *image.RGBA) (frames []*image.RGBA) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		Script{action}.Play()
	}()
	for finished := false; !finished; {
		select {
		case <-done:
			finished = true
		case <-time.After(time.Second / 60):
		}
		if next := display.Screenshot(); !bytes.Equal(next.Pix, last.Pix) {
			frames, last = append(frames, next), next
		}
	}
	return frames
}

// save makes dir appear only once it is complete.
func save(tb rig.TB, dir string, frames []*image.RGBA) {
	tb.Helper()
	partial, err := os.MkdirTemp(filepath.Dir(dir), "partial")
	rig.Check(tb, err)
	for i, frame := range frames {
		rig.SavePNG(tb, filepath.Join(partial, fmt.Sprintf("%03d.png", i)), frame)
	}
	rig.Check(tb, os.Rename(partial, dir))
}

func load(tb rig.TB, dir string, count int) (frames []*image.RGBA) {
	tb.Helper()
	entries, err := os.ReadDir(dir)
	rig.Check(tb, err)
	count = min(count, len(entries))
	for i := range count {
		entry := entries[(i+1)*len(entries)/count-1]
		file, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		rig.Check(tb, err)
		frames = append(frames, rig.DecodePNG(tb, file))
	}
	return frames
}

// Pixels returns a frame's rows as 0x00RRGGBB.
//
//go:norace
func Pixels(img *image.RGBA) []uint32 {
	pix := make([]uint32, len(img.Pix)/4)
	for i := range pix {
		pix[i] = uint32(img.Pix[4*i])<<16 | uint32(img.Pix[4*i+1])<<8 | uint32(img.Pix[4*i+2])
	}
	return pix
}
