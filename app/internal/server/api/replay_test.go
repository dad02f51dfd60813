package api_test

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/history/video"
	"github.com/screenrelay/screenrelay/app/internal/statedir"
	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/codec/fbs"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/rfb"
)

func startWithPast(t *testing.T, adjust ...func(*config.Config)) *fixture {
	t.Parallel()
	dir := rig.Dir(t)
	writePast(t, filepath.Join(dir, "screens", "desk", "recordings"))
	return serveIn(t, statedir.Dir(dir), rig.StartXvnc(t, rig.XvncOptions{}), adjust...)
}

// writePast stores two recordings of 2020-01-01: red from 03:00:00 to 03:00:02, and blue and larger from 03:01 to 03:11.
func writePast(t *testing.T, folder string) {
	rig.Check(t, os.MkdirAll(folder, 0o700))
	for minute, r := range []struct {
		colour  uint32
		seconds int
		area    image.Rectangle
	}{{0xFF0000, 2, image.Rect(0, 0, 480, 160)}, {0x0000FF, 600, image.Rect(0, 0, 723, 241)}} {
		var file bytes.Buffer
		w := fbs.NewWriter(&file)
		rig.Check(t, w.WriteBlock(fbs.Greeting(r.area.Max, fmt.Sprintf("desk 2020-01-01T03:0%d:00.000Z", minute)), 0))
		rig.Check(t, w.WriteBlock(rfb.AppendTightFill(rfb.AppendUpdateHeader(nil, 1), r.area, rfb.NativeFormat(), r.colour), 0))
		for second := range r.seconds {
			rig.Check(t, w.WriteBlock(rfb.AppendUpdateHeader(nil, 0), time.Duration(second+1)*time.Second))
		}
		rig.Check(t, os.WriteFile(filepath.Join(folder, fmt.Sprintf("20200101T030%d00.000Z.fbs", minute)), file.Bytes(), 0o600))
	}
}

func TestASpanIsSavedAsAVideoWithACardForItsGap(t *testing.T) {
	f := startWithPast(t)
	admin := f.token(token.Admin)
	response := f.open("GET "+desk+"/video?since=2020-01-01T03:00:00Z&until=2020-01-01T03:01:04Z&speed=2", admin, nil)
	file, err := io.ReadAll(response.Body)
	rig.Check(t, err)
	if got := response.Header.Get("Content-Disposition"); got != "attachment; filename=desk-20200101T030000Z.webm" || response.ContentLength != int64(len(file)) {
		t.Fatalf("%s, %q, %d bytes: %.200s", response.Status, got, response.ContentLength, file)
	}
	if !bytes.HasPrefix(file, video.Signature()) {
		t.Error("the file does not begin with what a slow answer sends ahead")
	}
	path := filepath.Join(t.TempDir(), "span.webm")
	rig.Check(t, os.WriteFile(path, file, 0o600))
	pixelsAt := func(x, y int) string {
		filter := fmt.Sprintf("fps=10,format=rgb24,crop=1:1:%d:%d", x, y)
		var letters []byte
		for pixel := range slices.Chunk([]byte(rig.Output(t, exec.Command("ffmpeg", "-v", "error", "-xerror", "-i", path, "-vf", filter, "-f", "rawvideo", "-"))), 3) {
			letters = append(letters, "-br?"[pixel[0]>>7<<1|pixel[2]>>7])
		}
		return string(letters)
	}
	if got, want := pixelsAt(5, 5), strings.Repeat("r", 11)+strings.Repeat("-", 10)+strings.Repeat("b", 21); got != want {
		t.Errorf("frames\n%s, want\n%s", got, want)
	}
	if got := pixelsAt(2, 158); got != strings.Repeat("-", 42) {
		t.Errorf("some frames lack the caption: %s", got)
	}

	for query, want := range map[string]string{
		"video?since=2020-01-01T03:00:10Z&until=2020-01-01T03:00:50Z":         "404 not_recorded",
		"video?since=2999-01-01T00:00:00Z":                                    "404 not_recorded",
		"video?since=2020-01-01T03:00:00Z&until=2020-01-01T05:00:01Z&speed=2": "400 bad_request",
		"video?since=0001-01-01T00:00:00Z&speed=16":                           "400 bad_request",
		"video?since=2020-01-01T03:00:01Z&until=2020-01-01T03:00:00Z":         "400 bad_request",
		"video?until=2020-01-01T03:00:01Z":                                    "400 bad_request",
		"replay?at=2020-01-01T03:00:00Z&speed=NaN":                            "400 bad_request",
		"replay?at=2020-01-01T03:00:00Z&speed=17":                             "400 bad_request",
		"replay?at=2020-01-01T03:00:00Z&build=old":                            "409 page_outdated",
		"replay": "400 bad_request",
	} {
		f.expect(want, "GET "+desk+"/"+query, admin, "")
	}
	if left, _ := filepath.Glob(filepath.Join(string(f.dir), "screens", "desk", "video*")); left != nil {
		t.Errorf("drafts are left: %v", left)
	}
}

func TestAReplayCountsAsAViewerAndIsCutOffWithItsTokenOrTheRelay(t *testing.T) {
	f := startWithPast(t, func(cfg *config.Config) { cfg.MaxViewers = 1 })
	const route = "GET " + desk + "/replay?at=2020-01-01T03:01:00Z"
	wantCut := func(why string, response *http.Response) {
		if _, err := io.Copy(io.Discard, response.Body); response.StatusCode != http.StatusOK || !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("at %s: %s, %v", why, response.Status, err)
		}
	}
	brief := f.open(route, f.issue(token.Grant{Role: token.Watch, Expires: time.Now().Add(3 * time.Second)}), nil)
	f.expect("503 too_many_viewers", route, f.token(token.Watch), "")
	wantCut("the token's end", brief)

	lasting := f.open(route, f.token(token.Watch), nil)
	f.stop()
	wantCut("the relay's end", lasting)
}

func TestDeletingAScreenEndsItsReplayAndItsVideo(t *testing.T) {
	f := start(t, func(c *config.Config) {
		shared, _ := c.Template(config.DefaultTemplate)
		shared.Source, shared.Isolate = c.Screens[0].Source, false
		c.Templates = []config.Template{shared}
	})
	const acme = "/api/v1/screens/acme"
	_, err := f.admin().CreateScreen(t.Context(), client.NewScreen{Name: "acme"})
	rig.Check(t, err)
	home := filepath.Join(string(f.dir), "screens", "acme")
	writePast(t, filepath.Join(home, "recordings"))
	admin, made := f.token(token.Admin), make(chan string, 1)
	stream := f.open("GET "+acme+"/replay?at=2020-01-01T03:01:00Z", admin, nil)
	go func() {
		made <- outcome(f.open("GET "+acme+"/video?since=2020-01-01T03:01:00Z&until=2020-01-01T03:11:00Z", admin, nil))
	}()
	rig.Eventually(t, "the video's draft", func() bool {
		open, _ := filepath.Glob("/proc/self/fd/*")
		return slices.ContainsFunc(open, func(fd string) bool { path, _ := os.Readlink(fd); return strings.HasPrefix(path, home+"/video-") })
	})
	f.expect("ok", "DELETE "+acme, admin, "")
	if _, err := io.Copy(io.Discard, stream.Body); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("the replay ended with %v", err)
	}
	if got := <-made; got != "503 screen_unreachable" {
		t.Errorf("the video got %s", got)
	}
	if _, err := os.Stat(home); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the screen's folder is left: %v", err)
	}
}
