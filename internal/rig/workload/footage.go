package workload

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"io"
	"iter"
	"math"
	"os/exec"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// Footage is a kind of moving picture.
type Footage struct {
	Name string
	// frames yields up to filmFrames distinct pictures of FilmArea's size. Each is valid until the next.
	frames func(rig.TB) iter.Seq[*image.RGBA]
}

const (
	openCVData  = "usr/share/doc/opencv-doc/examples/data/"
	imageioData = "usr/lib/python3/dist-packages/imageio/resources/images/"
)

// Footages are all the kinds.
var Footages = []Footage{
	{"soft", video("python3-imageio", imageioData+"cockatoo.mp4", 0)},
	{"animated", video("opencv-doc", openCVData+"Megamind.avi", 2)}, // it opens on black
	{"detailed", video("opencv-doc", openCVData+"vtest.avi", 0)},
	{"map", pannedMap},
	{"slider", draggedSlider},
}

// video shows each of a file's frames from the first given, whatever the file's own rate.
func video(debianPackage, file string, first int) func(rig.TB) iter.Seq[*image.RGBA] {
	return func(tb rig.TB) iter.Seq[*image.RGBA] {
		return decode(tb, rig.Footage(tb, debianPackage, file), first, FilmArea.Size())
	}
}

// decode yields the frames of a video, or a photo, scaled and cropped to cover the size.
func decode(tb rig.TB, path string, first int, size image.Point) iter.Seq[*image.RGBA] {
	return func(yield func(*image.RGBA) bool) {
		filter := fmt.Sprintf("trim=start_frame=%d,scale=%d:%d:force_original_aspect_ratio=increase,format=rgba,crop=%[2]d:%[3]d", first, size.X, size.Y)
		ffmpeg := exec.Command("ffmpeg", "-v", "error", "-i", path, "-vf", filter, "-fps_mode", "passthrough",
			"-frames:v", fmt.Sprint(filmFrames), "-f", "rawvideo", "-")
		frames, err := ffmpeg.StdoutPipe()
		rig.Check(tb, err)
		rig.Check(tb, ffmpeg.Start())
		frame := image.NewRGBA(image.Rectangle{Max: size})
		for {
			if _, err := io.ReadFull(frames, frame.Pix); err != nil || !yield(frame) {
				break
			}
		}
		_, _ = io.Copy(io.Discard, frames)
		if err := ffmpeg.Wait(); err != nil {
			tb.Fatalf("%v: %v", ffmpeg, err)
		}
	}
}

func still(tb rig.TB, path string, size image.Point) (photo *image.RGBA) {
	for photo = range decode(tb, path, 0, size) {
		break
	}
	return photo
}

// drawn yields the frames that paint draws.
func drawn(paint func(frame *image.RGBA, n int)) iter.Seq[*image.RGBA] {
	return func(yield func(*image.RGBA) bool) {
		frame := image.NewRGBA(image.Rectangle{Max: FilmArea.Size()})
		for n := range filmFrames {
			if paint(frame, n); !yield(frame) {
				return
			}
		}
	}
}

// dragged is how far a hand has come by a frame. Its speed swings between about a half and one and a half of the mean.
func dragged(frame int, pixelsAFrame float64) int {
	return int(pixelsAFrame * (float64(frame) + 4*math.Sin(float64(frame)/8)))
}

// pannedMap moves van Schagen's map of the world by whole pixels.
func pannedMap(tb rig.TB) iter.Seq[*image.RGBA] {
	world := still(tb, rig.Footage(tb, "marble-qt-data", "usr/share/marble/data/maps/earth/schagen1689/schagen1689.jpg"), image.Pt(2700, 1350))
	return drawn(func(frame *image.RGBA, n int) {
		draw.Draw(frame, frame.Rect, world, image.Pt(dragged(n, 5), 400+int(380*math.Sin(float64(n)/45))), draw.Src)
	})
}

// draggedSlider is a challenge in which a handle moves a puzzle piece across a photo, towards its hole.
func draggedSlider(tb rig.TB) iter.Seq[*image.RGBA] {
	photo := still(tb, rig.Footage(tb, "opencv-doc", openCVData+"leuvenA.jpg"), FilmArea.Size())
	piece, rim := puzzlePiece(0), puzzlePiece(2)
	hole, track := piece.Rect.Add(image.Pt(810, 170)), image.Rect(0, 390, FilmArea.Dx(), 440)
	return drawn(func(frame *image.RGBA, n int) {
		fill := func(r image.Rectangle, c color.Color, mask image.Image) {
			draw.DrawMask(frame, r, image.NewUniform(c), image.Point{}, mask, image.Point{}, draw.Over)
		}
		x := dragged(n, 2.4)
		at := piece.Rect.Add(image.Pt(x, hole.Min.Y))
		copy(frame.Pix, photo.Pix)
		fill(hole, color.RGBA{A: 0xa0}, piece)
		fill(at, color.White, rim)
		draw.DrawMask(frame, at, photo, hole.Min, piece, image.Point{}, draw.Over)
		fill(track, color.Gray{0xee}, nil)
		fill(image.Rect(0, track.Min.Y, x, track.Max.Y), color.RGBA{0xc8, 0xe6, 0xff, 0xff}, nil)
		fill(image.Rect(x, track.Min.Y, x+70, track.Max.Y), color.RGBA{0x19, 0x76, 0xd2, 0xff}, nil)
	})
}

// puzzlePiece is a square with two knobs, grown by a margin.
func puzzlePiece(margin int) *image.Alpha {
	mask := image.NewAlpha(image.Rect(0, 0, 130, 130))
	for y := range mask.Rect.Dy() {
		for x := range mask.Rect.Dx() {
			knob := min(math.Hypot(float64(x-50), float64(y-22)), math.Hypot(float64(x-108), float64(y-80)))
			if knob < float64(18+margin) || image.Pt(x, y).In(image.Rect(4, 34, 96, 126).Inset(-margin)) {
				mask.SetAlpha(x, y, color.Alpha{0xff})
			}
		}
	}
	return mask
}
