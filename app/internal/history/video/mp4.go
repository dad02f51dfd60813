package video

import (
	"fmt"
	"image"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
)

// mp4 feeds plain frames to ffmpeg, for H.264 as browsers and phones play it: 4:2:0, so of an even size.
type mp4 struct {
	ffmpeg    *exec.Cmd
	frames    io.WriteCloser
	complaint strings.Builder
}

func openMP4(path string, size image.Point, fps int) (_ encoder, err error) {
	m := &mp4{ffmpeg: exec.Command("ffmpeg", "-loglevel", "error", "-xerror", "-y",
		"-f", "rawvideo", "-pixel_format", "rgb0", "-video_size", fmt.Sprintf("%dx%d", size.X, size.Y), "-framerate", strconv.Itoa(fps), "-i", "pipe:",
		"-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709", "-colorspace", "bt709", "-pix_fmt", "yuv420p",
		"-c:v", "libx264", "-preset", "veryfast", "-crf", "20", "-movflags", "+faststart", "-f", "mp4", "file:"+path)}
	m.ffmpeg.Stderr = &m.complaint
	m.ffmpeg.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ctrl-C is for us; it finishes the file when its input ends
	if m.frames, err = m.ffmpeg.StdinPipe(); err == nil {
		err = m.ffmpeg.Start()
	}
	if err != nil {
		return nil, err
	}
	return m, nil
}

func (m *mp4) add(frame *image.RGBA, _ bool) error {
	_, err := m.frames.Write(frame.Pix)
	return err
}

func (m *mp4) close() error {
	m.frames.Close()
	// Some versions exit with 0 after failing to write the file's end.
	if err := m.ffmpeg.Wait(); err != nil || m.complaint.Len() > 0 {
		return fmt.Errorf("ffmpeg failed (%v): %s", m.ffmpeg.ProcessState, strings.TrimSpace(m.complaint.String()))
	}
	return nil
}
