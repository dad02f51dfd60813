package clients

import (
	"bytes"
	"fmt"
	"image"
	"image/draw"
	"image/jpeg"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// Snapshots is vncsnapshot, which saves JPEG files and does nothing else: compare them with [Resembles].
type Snapshots struct {
	*rig.Process
	tb  rig.TB
	dir string
}

// Snapshot runs vncsnapshot once.
func Snapshot(tb rig.TB, server Server) *image.RGBA {
	tb.Helper()
	return StartSnapshots(tb, server, 1, 0).Wait(0)
}

// StartSnapshots has it take pictures on one connection, and end after the last. It pauses, for whole seconds,
// only before those with an odd number: an even one follows at once.
func StartSnapshots(tb rig.TB, server Server, count int, every time.Duration) *Snapshots {
	tb.Helper()
	flags, address := server.viewerArgs(tb)
	s := &Snapshots{tb: tb, dir: rig.Dir(tb)}
	series := []string{"-count", strconv.Itoa(count), "-fps", strconv.Itoa(int(every.Seconds()))}
	s.Process = rig.Start(tb, exec.Command("vncsnapshot", slices.Concat(flags, series, []string{address, filepath.Join(s.dir, "shot.jpg")})...))
	return s
}

// Taken counts the pictures so far.
func (s *Snapshots) Taken() int { return strings.Count(s.Output(), "Image saved") }

// Wait waits, for no longer than rig.Patience, for a picture, counting from 0.
func (s *Snapshots) Wait(number int) *image.RGBA {
	s.tb.Helper()
	rig.Eventually(s.tb, "a snapshot", func() bool { return !running(s.Process) || s.Taken() > number })
	files, _ := filepath.Glob(filepath.Join(s.dir, "*.jpg"))
	if len(files) <= number {
		s.tb.Fatalf("vncsnapshot ended after %d pictures", len(files))
	}
	file, err := os.ReadFile(files[number])
	rig.Check(s.tb, err)
	img, err := jpeg.Decode(bytes.NewReader(file))
	rig.Check(s.tb, err)
	rgba := image.NewRGBA(img.Bounds())
	draw.Draw(rgba, rgba.Rect, img, image.Point{}, draw.Src)
	return rgba
}

// Resembles returns nil if got is want as a JPEG file of the best quality keeps it: with each pixel's brightness,
// but colour only for groups of them.
//
//go:norace
func Resembles(want, got *image.RGBA) error {
	const brightnessSlack, colourSlack, side = 40, 12, 16
	size := want.Rect.Size()
	if got.Rect.Size() != size {
		return fmt.Errorf("the picture is %v, want %v", got.Rect.Size(), size)
	}
	blocks := map[image.Point]*[3]int{}
	for y := range size.Y {
		var block *[3]int
		for x := range size.X {
			if at := image.Pt(x, y).Div(side).Mul(side); x%side == 0 {
				if block = blocks[at]; block == nil {
					block = new([3]int)
					blocks[at] = block
				}
			}
			a, b := want.Pix[y*want.Stride+4*x:], got.Pix[y*got.Stride+4*x:]
			brightness := 0
			for i, weight := range [3]int{299, 587, 114} {
				block[i] += int(a[i]) - int(b[i])
				brightness += weight * (int(a[i]) - int(b[i]))
			}
			if max(brightness, -brightness) > 1000*brightnessSlack {
				return fmt.Errorf("the pixel at (%d,%d) is %v, want %v", x, y, b[:3], a[:3])
			}
		}
	}
	for at, block := range blocks {
		if max(slices.Max(block[:]), -slices.Min(block[:])) > colourSlack*side*side {
			return fmt.Errorf("the colour differs near %v", at)
		}
	}
	return nil
}
