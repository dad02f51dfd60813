package main

import (
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/workload"
)

// recordRate is the relay's default, in pictures a second.
const recordRate = 10

// A grabber is an ffmpeg that records a display as H.264.
type grabber struct {
	*rig.Process
	label, file string
	began       time.Time // its first frame
}

var (
	grabStart  = regexp.MustCompile(`start: (\d+\.\d+)`)
	grabFrames = regexp.MustCompile(`frame= *(\d+)`)
)

// startGrabber takes a setting such as veryfast:30, which is x264's preset and CRF.
func startGrabber(tb rig.TB, display *rig.Display, dir, setting string) *grabber {
	preset, crf, _ := strings.Cut(setting, ":")
	g := &grabber{label: fmt.Sprintf("x264 %s at CRF %s", preset, crf), file: filepath.Join(dir, preset+"-"+crf+".mkv")}
	g.Process = display.Start("ffmpeg", "-hide_banner", "-nostdin", "-nostats", "-y",
		"-f", "x11grab", "-draw_mouse", "0", "-framerate", fmt.Sprint(recordRate), "-i", display.Name,
		"-c:v", "libx264", "-preset", preset, "-crf", crf, "-pix_fmt", "yuv420p", g.file)
	rig.Eventually(tb, "ffmpeg to record", func() bool { return strings.Contains(g.Output(), "Output #0") })
	start, err := strconv.ParseFloat(grabStart.FindStringSubmatch(g.Output())[1], 64)
	rig.Check(tb, err)
	g.began = time.UnixMicro(int64(start * 1e6))
	return g
}

func (g *grabber) bytes() int64 {
	info, err := os.Stat(g.file)
	if err != nil {
		return 0
	}
	return info.Size()
}

// finish ends the video, and returns its frames a second, which fall short if ffmpeg could not keep up.
func (g *grabber) finish() float64 {
	lasted := time.Since(g.began)
	g.Stop()
	var frames float64
	for _, count := range grabFrames.FindAllStringSubmatch(g.Output(), -1) {
		frames, _ = strconv.ParseFloat(count[1], 64)
	}
	return frames / lasted.Seconds()
}

// frameAt decodes the first frame at or after a moment.
func (g *grabber) frameAt(at time.Time) (*image.RGBA, error) {
	pixels, err := exec.Command("ffmpeg", "-v", "error", "-ss", fmt.Sprintf("%.3f", at.Sub(g.began).Seconds()), "-i", g.file,
		"-frames:v", "1", "-f", "rawvideo", "-pix_fmt", "rgba", "-").Output()
	frame := &image.RGBA{Pix: pixels, Stride: 4 * workload.Size.X, Rect: image.Rectangle{Max: workload.Size}}
	if err == nil && len(pixels) != frame.Stride*workload.Size.Y {
		err = fmt.Errorf("%s has no frame at %v", g.file, at)
	}
	return frame, err
}
