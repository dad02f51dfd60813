package vp8

import (
	"encoding/binary"
	"image"
	"math"
	"math/rand/v2"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// A scene gives the colour of a pixel at a time.
type scene func(x, y, time int) uint32

func (s scene) at(size image.Point, time int) []uint32 {
	pix := make([]uint32, 0, size.X*size.Y)
	for y := range size.Y {
		for x := range size.X {
			pix = append(pix, s(x, y, time))
		}
	}
	return pix
}

const photoSide = 512

var photoPixels = rig.Photo(image.Pt(photoSide, photoSide), 1).Pix

// photo is an endless still, mirrored at its edges.
func photo(x, y, _ int) uint32 {
	mirror := func(v int) int { return min(v&(2*photoSide-1), ^v&(2*photoSide-1)) }
	return binary.BigEndian.Uint32(photoPixels[4*(mirror(y)*photoSide+mirror(x)):]) >> 8
}

// camera pans over the photo by pixels a frame, and zooms by a share a frame.
func camera(dx, dy, zoom float64) scene {
	return func(x, y, time int) uint32 {
		t := float64(time)
		return photo(int(float64(x)*(1+zoom*t)+dx*t+4096), int(float64(y)*(1+zoom*t)+dy*t+4096), 0)
	}
}

func noise(x, y, time int) uint32 {
	return uint32(rand.NewPCG(uint64(x+y<<16), uint64(time)).Uint64()) & 0xffffff
}

// harsh has only the extremes of each colour, in squares that drift.
func harsh(side int) scene {
	return func(x, y, time int) uint32 { return noise((x+time)/side, (y+2*time)/side, time/3) & 0x010101 * 255 }
}

func flatColours(_, _, time int) uint32 { return harsh(1)(0, 0, 3*time) }

// patchwork shows another scene in each square.
func patchwork(side int, scenes ...scene) scene {
	return func(x, y, time int) uint32 { return scenes[int(noise(x/side, y/side, 0))%len(scenes)](x, y, time) }
}

// A take is one call of Encode.
type take struct {
	pix   []uint32
	bytes int
	key   bool
}

// randomFilm cuts between scenes of every kind, with targets from the absurd to the lavish.
func randomFilm(rng *rand.Rand, size image.Point, frames int) (film []take) {
	moving := func(speed float64) scene {
		return camera(speed*rng.NormFloat64(), speed*rng.NormFloat64(), 0.01*rng.NormFloat64())
	}
	for len(film) < frames {
		scenes := []scene{moving(1), moving(4), moving(40), photo, noise, flatColours, harsh(1 << rng.IntN(6))}
		s := patchwork(24, scenes...)
		if rng.IntN(3) > 0 {
			s = scenes[rng.IntN(len(scenes))]
		}
		bytes := int(float64(size.X*size.Y+1000) * math.Pow(2, 2-10*rng.Float64()))
		for time := range 1 + rng.IntN(6) {
			film = append(film, take{s.at(size, time), bytes, rng.IntN(15) == 0})
		}
	}
	return film
}

// visible returns the planes of a frame without their padding, as yuv420p.
func (f *frame) visible(size image.Point) (planes []byte) {
	f.planes(func(at int, _ image.Point, margin int) {
		shrink := border / margin
		for y := range (size.Y + shrink - 1) / shrink {
			planes = append(planes, f.pix[at+y*f.stride:][:(size.X+shrink-1)/shrink]...)
		}
	})
	return planes
}

// lumaPSNR compares the start of yuv420p planes with a picture.
func lumaPSNR(planes []byte, pix []uint32) float64 {
	sum := 0.0
	for i, p := range pix {
		d := 16 + (0.299*float64(p>>16)+0.587*float64(p>>8&255)+0.114*float64(p&255))*219/255 - float64(planes[i])
		sum += d * d
	}
	return 10 * math.Log10(255*255*float64(len(pix))/sum)
}
