package vp8

import (
	"fmt"
	"image"
	"testing"
)

// BenchmarkFilm encodes 960x540 at 1.1 Mbit/s and 30 frames a second. Each scene plays forth and back.
func BenchmarkFilm(b *testing.B) {
	const frames, target = 30, 4500
	size := image.Pt(960, 540)
	run := func(name string, s scene) {
		b.Run(name, func(b *testing.B) {
			var film [frames + 1][]uint32
			for time := range film {
				film[time] = s.at(size, time)
			}
			e, pix, time := NewEncoder(size), film[0], 0
			next := func() int {
				time++
				pix = film[abs((time+frames)%(2*frames)-frames)]
				return len(e.Encode(pix, target, false))
			}
			for range 2 * frames { // the step settles
				next()
			}
			b.ReportAllocs()
			bytes := 0
			for b.Loop() {
				bytes += next()
			}
			b.ReportMetric(float64(bytes)/float64(b.N), "bytes")
			b.ReportMetric(lumaPSNR(e.coder.last.visible(size), pix), "dB")
		})
	}
	run("unchanged", photo)
	run("pan", camera(7, 2, 0))
	run("zoom", camera(2.3, 1.4, 0.004))
}

// BenchmarkStill encodes a megapixel.
func BenchmarkStill(b *testing.B) {
	size := image.Pt(1000, 1000)
	pix := scene(photo).at(size, 0)
	for _, quality := range []int{10, 25, 50} {
		b.Run(fmt.Sprint(quality), func(b *testing.B) {
			b.ReportAllocs()
			var file []byte
			for b.Loop() {
				file = Still(pix, size, quality)
			}
			b.ReportMetric(float64(len(file)), "bytes")
		})
	}
}
