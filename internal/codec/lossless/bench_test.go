package lossless

import (
	"bytes"
	"compress/flate"
	"image"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig/workload"
)

// pieces cuts an area of a frame into pictures of at most size, which share the frame's storage.
func pieces(frame *image.RGBA, area image.Rectangle, size image.Point) (cut []picture) {
	pix, stride := make([]uint32, len(frame.Pix)/4), frame.Stride/4
	for i := range pix {
		pix[i] = uint32(frame.Pix[4*i])<<16 | uint32(frame.Pix[4*i+1])<<8 | uint32(frame.Pix[4*i+2])
	}
	for y := area.Min.Y; y < area.Max.Y; y += size.Y {
		for x := area.Min.X; x < area.Max.X; x += size.X {
			cut = append(cut, picture{pix[y*stride+x:], stride, min(size.X, area.Max.X-x), min(size.Y, area.Max.Y-y)})
		}
	}
	return cut
}

// plainEncoder is the obvious way: a map for the palette and compress/flate at level 1, both reused.
type plainEncoder struct {
	indices map[uint32]byte
	plain   []byte
	out     bytes.Buffer
	flate   *flate.Writer
}

func newPlainEncoder() *plainEncoder {
	writer, _ := flate.NewWriter(nil, flate.BestSpeed) // fails only for an unknown level
	return &plainEncoder{indices: map[uint32]byte{}, flate: writer}
}

func (e *plainEncoder) encode(p picture) Piece {
	palette := e.index(p)
	switch len(palette) {
	case 0:
		e.plain = e.plain[:0]
		for y := range p.h {
			for _, c := range p.row(y) {
				e.plain = append(e.plain, byte(c>>16), byte(c>>8), byte(c))
			}
		}
	case 1:
		return Piece{Palette: palette}
	case 2:
		e.plain = packBits(append(e.plain, make([]byte, slack)...)[:len(e.plain)], p.w)
	}
	e.out.Reset()
	e.out.WriteString("\x78\x01")
	e.flate.Reset(&e.out)
	_, _ = e.flate.Write(e.plain) // a bytes.Buffer takes every write
	_ = e.flate.Flush()
	return Piece{palette, bytes.Clone(e.out.Bytes())}
}

func (e *plainEncoder) index(p picture) (palette []uint32) {
	clear(e.indices)
	e.plain = e.plain[:0]
	for y := range p.h {
		last, index := ^uint32(0), byte(0)
		for _, c := range p.row(y) {
			if c != last { // a run asks the map once
				var known bool
				if index, known = e.indices[c]; !known {
					if len(palette) == maxColours {
						return nil
					}
					index = byte(len(palette))
					e.indices[c], palette = index, append(palette, c)
				}
				last = c
			}
			e.plain = append(e.plain, index)
		}
	}
	return palette
}

// compare runs Encode and the plain encoder over the same pieces. Bytes count palettes and data.
func compare(b *testing.B, cut []picture) {
	run := func(name string, encode func(picture) Piece) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			total := 0
			for b.Loop() {
				for _, p := range cut {
					total += encode(p).size()
				}
			}
			b.ReportMetric(float64(total)/float64(b.N), "bytes")
		})
	}
	run("relay", picture.encode)
	run("plain", newPlainEncoder().encode)
}

func compareLastFrame(b *testing.B, name string, area image.Rectangle) {
	frames := workload.Frames(b, name)
	compare(b, pieces(frames[len(frames)-1], area, image.Pt(256, 64)))
}

var screen = image.Rectangle{Max: workload.Size}

func BenchmarkText(b *testing.B)     { compareLastFrame(b, workload.Browsing, screen) }
func BenchmarkTerminal(b *testing.B) { compareLastFrame(b, workload.Terminal, screen) }
func BenchmarkPhoto(b *testing.B)    { compareLastFrame(b, workload.Motion, workload.MotionArea) }

// BenchmarkTyping encodes the box that each of the workload's key presses changed.
func BenchmarkTyping(b *testing.B) {
	frames := workload.Frames(b, workload.Typing)
	var cut []picture
	for i, frame := range frames[1:] {
		var changed image.Rectangle
		for at, level := range frame.Pix {
			if level != frames[i].Pix[at] {
				x, y := at%frame.Stride/4, at/frame.Stride
				changed = changed.Union(image.Rect(x, y, x+1, y+1))
			}
		}
		cut = append(cut, pieces(frame, changed, changed.Size())...)
	}
	compare(b, cut)
}
