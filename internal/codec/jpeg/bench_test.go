package jpeg

import (
	"image"
	"math"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig/workload"
)

// BenchmarkMotion encodes one 1280x720 frame at quality 79, which is Xvnc's for a viewer that asks for level 6.
// The plain encoder, image/jpeg, has only 4:2:0.
func BenchmarkMotion(b *testing.B) {
	const quality = 79
	frame := workload.Frames(b, workload.Motion)[5].SubImage(workload.MotionArea).(*image.RGBA)
	size := frame.Rect.Size()
	p := picture{make([]uint32, size.X*size.Y), size.X, size.X, size.Y}
	for i := range p.pix {
		c := frame.RGBAAt(frame.Rect.Min.X+i%size.X, frame.Rect.Min.Y+i/size.X)
		p.pix[i] = uint32(c.R)<<16 | uint32(c.G)<<8 | uint32(c.B)
	}
	run := func(name string, encode func() []byte) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			var file []byte
			for b.Loop() {
				file = encode()
			}
			b.ReportMetric(float64(len(file)), "bytes")
			b.ReportMetric(20*math.Log10(255/p.distortion(b, file)), "dB")
		})
	}
	run("relay", func() []byte { return p.encode(quality, false) })
	run("relay420", func() []byte { return p.encode(quality, true) })
	run("plain", func() []byte { return encodePlain(b, frame, quality) })
}
