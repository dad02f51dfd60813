package video_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/history/video"
	"github.com/screenrelay/screenrelay/internal/codec/fbs"
	"github.com/screenrelay/screenrelay/internal/codec/packed"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/workload"
	"github.com/screenrelay/screenrelay/rfb"
)

const red, green, blue = 0xFF0000, 0x00FF00, 0x0000FF

var screen = image.Rect(0, 0, 201, 151) // odd, which H.264 cannot be

func fill(area image.Rectangle, colour uint32) []byte {
	return rfb.AppendTightFill(rfb.AppendUpdateHeader(nil, 1), area, rfb.NativeFormat(), colour)
}

// story is red for 2 s, green with a blinking caret for 20 s, and then larger and blue for 3 s.
func story() []byte {
	var out bytes.Buffer
	w := fbs.NewWriter(&out)
	add := func(second int, data []byte) { _ = w.WriteBlock(data, time.Duration(second)*time.Second) }
	add(0, fbs.Greeting(screen.Max, "desk 2026-01-02T03:04:05.000Z"))
	add(0, fill(screen, red))
	add(2, fill(screen, green))
	for second := 3; second < 10; second++ {
		add(second, fill(image.Rect(5, 5, 6, 20), uint32(second%2*green)))
	}
	add(22, append(rfb.AppendDesktopSize(rfb.AppendUpdateHeader(nil, 1), screen.Max.Mul(2)), fill(image.Rectangle{Max: screen.Max.Mul(2)}, blue)...))
	add(25, rfb.AppendUpdateHeader(nil, 0))
	return out.Bytes()
}

func export(ctx context.Context, t *testing.T, name string, o video.Options, recordings ...[]byte) (string, video.Result, error) {
	dir := t.TempDir()
	var paths []string
	for i, data := range recordings {
		paths = append(paths, filepath.Join(dir, fmt.Sprint(i, ".fbs")))
		rig.Check(t, os.WriteFile(paths[i], data, 0o600))
	}
	if o.FPS = 5; o.Progress == nil {
		o.Progress = func(_, _ time.Duration) {}
	}
	out := filepath.Join(dir, name)
	result, err := video.Export(ctx, paths, out, o)
	return out, result, err
}

func probe(t *testing.T, path string) string {
	out := rig.Output(t, exec.Command("ffprobe", "-v", "error", "-show_entries", "stream=codec_name,width,height:format=duration", "-of", "csv=p=0", "file:"+path))
	return strings.Join(strings.Fields(out), ",")
}

// colours has a letter for the middle of each frame, as ffmpeg decodes it.
func colours(t *testing.T, path string) string {
	pixels := rig.Output(t, exec.Command("ffmpeg", "-v", "error", "-xerror", "-i", "file:"+path, "-vf", "fps=5,format=rgb24,crop=1:1", "-f", "rawvideo", "-"))
	var letters []byte
	for i := range len(pixels) {
		if pixels[i] > 245 {
			letters = append(letters, "rgb"[i%3])
		}
	}
	return string(letters)
}

func TestFFmpegSeesTheStory(t *testing.T) {
	whole := story()
	frames := func(r, g, b int) string {
		return strings.Repeat("r", r) + strings.Repeat("g", g) + strings.Repeat("b", b)
	}
	for _, c := range []struct {
		name          string
		skip          bool
		recordings    [][]byte
		probe, frames string
		torn          int
	}{
		{"whole.avi", false, [][]byte{whole}, "mjpeg,201,151,25.200000", frames(10, 100, 16), 0},
		{"-a b:%d.MP4", false, [][]byte{whole}, "h264,202,152,25.200000", frames(10, 100, 16), 0},
		{"twice.webm", false, [][]byte{whole, whole}, "vp8,201,151,50.200000", frames(10, 100, 15) + frames(10, 100, 16), 0},
		{"skipped.avi", true, [][]byte{whole}, "mjpeg,201,151,4.200000", frames(5, 10, 6), 0},
		{"torn.avi", false, [][]byte{whole[:len(whole)-20], whole[:20], nil, whole}, "mjpeg,201,151,34.200000", frames(10, 35, 0) + frames(10, 100, 16), 3},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			var done, total time.Duration
			out, result, err := export(t.Context(), t, c.name, video.Options{SkipStill: c.skip, Clock: true, Progress: func(d, all time.Duration) { done, total = d, all }}, c.recordings...)
			rig.Check(t, err)
			if got := probe(t, out); got != c.probe || len(result.Torn) != c.torn || done != total || total < 25*time.Second {
				t.Errorf("ffprobe says %s; result %+v; progress %v of %v", got, result, done, total)
			}
			if got := colours(t, out); got != c.frames {
				t.Errorf("frames\n%s, want\n%s", got, c.frames)
			}
		})
	}
}

// steps returns the changes of a recording, and fails on a block that other players would not know.
func steps(t *testing.T, path string) (title string, times []time.Duration, last *image.RGBA) {
	file, err := os.ReadFile(path)
	rig.Check(t, err)
	if bytes.Contains(file, []byte("SRp1")) {
		t.Error("it holds a packed block")
	}
	player, err := fbs.NewPlayer(bytes.NewReader(file))
	rig.Check(t, err)
	for step, err := player.Next(); !errors.Is(err, io.EOF); step, err = player.Next() {
		if rig.Check(t, err); !step.Changed.Empty() {
			times = append(times, step.At)
		}
	}
	return player.Title(), times, player.Picture().Image()
}

type packable struct{ *rfb.Picture }

func (p packable) Read(dst []uint32, r image.Rectangle) {
	for y := range r.Dy() {
		copy(dst[y*r.Dx():][:r.Dx()], p.Pix[(r.Min.Y+y)*p.Size.X+r.Min.X:])
	}
}

func TestAPackedRecordingBecomesStandardWithItsNoticeAndItsSharpening(t *testing.T) {
	const title = "desk 2026-01-02T03:04:05.000Z"
	var file bytes.Buffer
	var encoder packed.Encoder
	w := fbs.NewWriter(&file)
	rig.Check(t, w.WriteBlock(fbs.Greeting(screen.Max, title), 0))
	add := func(ms int, seed uint64, notice, sharpens bool) *image.RGBA {
		photo := rig.Photo(screen.Max, seed)
		encoder.Begin(screen.Max)
		encoder.Photo(screen, packable{&rfb.Picture{Size: screen.Max, Pix: workload.Pixels(photo)}})
		rig.Check(t, w.WriteBlock(encoder.End(notice, sharpens), time.Duration(ms)*time.Millisecond))
		return photo
	}
	add(7, 1, false, false)
	add(1500, 2, true, false)
	add(1517, 3, false, false)
	rig.Check(t, w.WriteBlock(rfb.AppendUpdateHeader(nil, 0), 2*time.Second))
	sharp := add(2400, 4, false, true)

	out, _, err := export(t.Context(), t, "standard.fbs", video.Options{}, file.Bytes())
	rig.Check(t, err)
	got, times, last := steps(t, out)
	if rig.SamePicture(t, sharp, last); got != title || fmt.Sprint(times) != "[7ms 1.5s 1.517s]" {
		t.Errorf("%q changes at %v", got, times)
	}
	out, _, err = export(t.Context(), t, "joined.fbs", video.Options{}, file.Bytes(), story())
	rig.Check(t, err)
	if got, _, last = steps(t, out); got != "desk" || last.Rect.Max != screen.Max.Mul(2) {
		t.Errorf("joined files have the title %q, and end at %v", got, last.Rect)
	}
}

func TestWhatCameBeforeDamageOrAnInterruptIsKept(t *testing.T) {
	damaged := append(story(), "\x00\x00\x00\x04junk\x00\x00\x70\x00"...)
	out, _, err := export(t.Context(), t, "damaged.avi", video.Options{}, damaged)
	if !strings.Contains(fmt.Sprint(err), "0.fbs: the recording is damaged") || !strings.HasSuffix(probe(t, out), ",25.200000") {
		t.Errorf("%v; ffprobe says %s", err, probe(t, out))
	}
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	out, _, err = export(ctx, t, "interrupted.mp4", video.Options{Progress: func(done, _ time.Duration) {
		if done > 2*time.Second {
			interrupt()
		}
	}}, story())
	if !errors.Is(err, context.Canceled) || !strings.HasSuffix(probe(t, out), ",2.000000") {
		t.Errorf("%v; ffprobe says %s", err, probe(t, out))
	}
}

func TestRefusalsLeaveNoFile(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for _, c := range []struct {
		name, want string
		second     []byte
	}{
		{"a.mp4", "needs ffmpeg", story()},
		{"a.gif", ".avi or .mp4", story()},
		{"none/a.avi", "no such file", story()},
		{"a.avi", "1.fbs: not a recording", []byte("hello")},
		{"a.avi", "48 hours", append(story(), "\x00\x00\x00\x00\xf0\x00\x00\x00"...)},
	} {
		out, _, err := export(t.Context(), t, c.name, video.Options{}, story(), c.second)
		if left, _ := os.ReadDir(filepath.Dir(out)); !strings.Contains(fmt.Sprint(err), c.want) || len(left) > 2 {
			t.Errorf("%s: got %v and %v, want %q and no file", c.name, err, left, c.want)
		}
	}
}

func TestAFailedExportKeepsWhatWasThere(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	rig.Check(t, os.WriteFile(dir+"/ffmpeg", []byte("#!/bin/sh\necho Unknown encoder >&2; exit 1\n"), 0o700))
	rig.Check(t, os.WriteFile(dir+"/a.fbs", story(), 0o600))
	rig.Check(t, os.WriteFile(dir+"/old.mp4", []byte("old"), 0o600))
	rig.Check(t, os.Mkdir(dir+"/folder.mp4", 0o700))
	for name, want := range map[string]string{"old.mp4": "Unknown encoder", "folder.mp4": "not a file"} {
		_, err := video.Export(t.Context(), []string{dir + "/a.fbs"}, filepath.Join(dir, name), video.Options{FPS: 1, Progress: func(_, _ time.Duration) {}})
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
	left, _ := os.ReadDir(dir)
	if old, _ := os.ReadFile(dir + "/old.mp4"); string(old) != "old" || len(left) != 4 {
		t.Errorf("the old video holds %q, among %v", old, left)
	}
}
