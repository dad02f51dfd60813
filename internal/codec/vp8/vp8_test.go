package vp8

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func ivf(size image.Point, frames [][]byte) []byte {
	file := []byte("DKIF\x00\x00\x20\x00VP80")
	for _, field := range []int{size.X | size.Y<<16, 30, 1, len(frames), 0} {
		file = binary.LittleEndian.AppendUint32(file, uint32(field))
	}
	for i, frame := range frames {
		file = binary.LittleEndian.AppendUint32(file, uint32(len(frame)))
		file = append(binary.LittleEndian.AppendUint64(file, uint64(i)), frame...)
	}
	return file
}

// Browsers decode with libvpx or with ffmpeg's own decoder. Any difference from them would grow from frame to frame.
func TestDecodersSeeWhatTheEncoderHolds(t *testing.T) {
	rig.NeedsPrograms(t)
	rng, dir := rand.New(rand.NewPCG(1, 1)), t.TempDir()
	var inputs, outputs []string
	want := map[string][][]byte{}
	for _, size := range []image.Point{{1, 1}, {16, 16}, {17, 33}, {2, 70}, {95, 49}, {112, 80}, {16383, 1}} {
		e := NewEncoder(size)
		var frames, pictures [][]byte
		for i, take := range randomFilm(rng, size, min(60, 50000/size.X)) {
			frame := e.Encode(take.pix, take.bytes, take.key)
			if key := frame[0]&1 == 0; key != (take.key || i == 0) {
				t.Errorf("%v: frame %d is a key frame: %t", size, i, key)
			}
			if i%9 == 8 { // else only huge pictures have plain frames
				frames, pictures = append(frames, frame), append(pictures, e.coder.last.visible(size))
				e.coder.key, e.coder.plain, e.coder.limit = i%2 == 0, true, math.MaxInt
				frame, _ = e.coder.pass(scene(photo).at(size, 0))
				e.coder.advance()
			}
			frames, pictures = append(frames, frame), append(pictures, e.coder.last.visible(size))
		}
		path := filepath.Join(dir, fmt.Sprintf("%dx%d", size.X, size.Y))
		rig.Check(t, os.WriteFile(path, ivf(size, frames), 0o600))
		for _, decoder := range []string{"vp8", "libvpx"} {
			inputs = append(inputs, "-threads", "1", "-c:v", decoder, "-i", path)
			outputs = append(outputs, "-map", fmt.Sprint(len(want)), "-f", "rawvideo", path+"."+decoder)
			want[path+"."+decoder] = pictures
		}
	}
	rig.Output(t, exec.Command("ffmpeg", append(append([]string{"-v", "error", "-xerror"}, inputs...), outputs...)...))
	for path, pictures := range want {
		got, err := os.ReadFile(path)
		rig.Check(t, err)
		for i, picture := range pictures {
			var same bool
			if got, same = bytes.CutPrefix(got, picture); !same {
				t.Errorf("%s: frame %d differs", filepath.Base(path), i)
				break
			}
		}
	}
}
