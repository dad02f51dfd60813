package glass

import (
	"image"
	"time"
)

const (
	// ReadableShare of a readable picture's pixels may be far from the truth.
	ReadableShare = 0.002
	// readableLevels of green is how far is far.
	readableLevels = 64
)

// A Shot is an area of the glass from a moment on. It shares unchanged rows with the shot before.
type Shot struct {
	At   time.Time
	area image.Rectangle
	rows [][]byte // BGRX
}

func (s Shot) row(part image.Rectangle, y int) []byte {
	return s.rows[part.Min.Y-s.area.Min.Y+y][4*(part.Min.X-s.area.Min.X):][:4*part.Dx()]
}

// Image returns a part of the shot, which is given in the glass's coordinates, as a picture that starts at 0, 0.
func (s Shot) Image(part image.Rectangle) *image.RGBA {
	img := image.NewRGBA(image.Rectangle{Max: part.Size()})
	for y := range part.Dy() {
		from, to := s.row(part, y), img.Pix[y*img.Stride:]
		for x := 0; x < len(from); x += 4 {
			to[x], to[x+1], to[x+2], to[x+3] = from[x+2], from[x+1], from[x], 0xff
		}
	}
	return img
}

// Readable reports whether a person could read the truth from the part of the shot that should show it.
func (s Shot) Readable(part image.Rectangle, truth *image.RGBA) bool {
	far, allowed := 0, ReadableShare*float64(part.Dx()*part.Dy())
	for y := 0; y < part.Dy() && float64(far) < allowed; y++ {
		shown, want := s.row(part, y), truth.Pix[y*truth.Stride:]
		for green := 1; green < len(shown); green += 4 {
			if d := int(shown[green]) - int(want[green]); d > readableLevels || d < -readableLevels {
				far++
			}
		}
	}
	return float64(far) < allowed
}

// Exact reports whether a part of the shot equals the truth.
func (s Shot) Exact(part image.Rectangle, truth *image.RGBA) bool {
	for y := range part.Dy() {
		shown, want := s.row(part, y), truth.Pix[y*truth.Stride:]
		for x := 0; x < len(shown); x += 4 {
			if shown[x] != want[x+2] || shown[x+1] != want[x+1] || shown[x+2] != want[x] {
				return false
			}
		}
	}
	return true
}

// Since returns the moment from which every shot has been good, and false if the last is not.
func Since(shots []Shot, good func(Shot) bool) (since time.Time, ok bool) {
	for i := len(shots) - 1; i >= 0 && good(shots[i]); i-- {
		since, ok = shots[i].At, true
	}
	return since, ok
}
