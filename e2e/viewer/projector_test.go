package viewer_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/internal/codec/fbs"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
	"github.com/screenrelay/screenrelay/internal/rig/workload"
	"github.com/screenrelay/screenrelay/rfb"
)

var reelBegan = time.Date(2020, 1, 1, 3, 0, 0, 0, time.UTC)

// writeReel stores a recording that begins some seconds after reelBegan, with a picture each step.
func writeReel(t *testing.T, stateDir string, after int, step time.Duration, pictures ...*image.RGBA) {
	began, area := reelBegan.Add(time.Duration(after)*time.Second), pictures[0].Rect
	var file bytes.Buffer
	w := fbs.NewWriter(&file)
	rig.Check(t, w.WriteBlock(fbs.Greeting(area.Max, "desk "+began.Format(time.RFC3339)), 0))
	for i, picture := range pictures {
		raw := rfb.AppendRaw(rfb.AppendUpdateHeader(nil, 1), area, rfb.NativeFormat().AppendPixels(nil, workload.Pixels(picture)))
		rig.Check(t, w.WriteBlock(raw, time.Duration(i)*step))
	}
	rig.Check(t, w.WriteBlock(rfb.AppendUpdateHeader(nil, 0), time.Duration(len(pictures))*step))
	folder := filepath.Join(stateDir, "screens", "desk", "recordings")
	rig.Check(t, os.MkdirAll(folder, 0o700))
	rig.Check(t, os.WriteFile(filepath.Join(folder, began.Format("20060102T150405.000Z.fbs")), file.Bytes(), 0o600))
}

// openProjector runs a bare projector, behind a proxy's prefix and a cable. The page's `seen` lists each state, with
// its time in milliseconds since reelBegan, and the red of the canvas's first pixel.
func openProjector(t *testing.T, stateDir string) (*page, *cable) {
	relay := rig.StartRelayIn(t, stateDir, "--screen", "desk=unix:"+filepath.Join(stateDir, "none"))
	target, err := url.Parse(relay.URL)
	rig.Check(t, err)
	site := http.NewServeMux()
	site.Handle("/static/", browser.ViewerSource(t))
	site.Handle("/bots/", http.StripPrefix("/bots", &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }}))
	site.HandleFunc("/blank", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><canvas id="canvas"></canvas>`)
	})
	c := newCable(t, strings.TrimPrefix(rig.StartSite(t, site), "http://"))
	p := openPage(t, c.url+"/blank")
	browser.Eval[bool](p.Tab, fmt.Sprintf(`import("/static/replay/projector.js").then(({Projector}) => {
		const request = (path, {signal}) => fetch("/bots/api/v1/screens/desk/" + path, {signal, headers: {Authorization: "Bearer %s"}});
		const onChange = () => seen.push({...projector.state, at: projector.state.at - began, red: canvas.getContext("2d").getImageData(0, 0, 1, 1).data[0]});
		return !!Object.assign(window, {request, began: %d, seen: [], projector: new Projector({canvas, request, onChange})});
	})`, relay.Token("watch"), reelBegan.UnixMilli()))
	return p, c
}

// numbered is a photo under a band whose red tells ten times its number, counted from 1.
func numbered(n int) *image.RGBA {
	img := rig.Photo(image.Pt(320, 256), uint64(n))
	draw.Draw(img, image.Rect(0, 0, 320, 64), image.NewUniform(color.RGBA{R: uint8(10 * n), A: 255}), image.Point{}, draw.Src)
	return img
}

func TestTheProjectorAlwaysTellsTheTimeOfWhatItShows(t *testing.T) {
	t.Parallel()
	dir := rig.Dir(t)
	var pictures []*image.RGBA
	for n := range 16 {
		pictures = append(pictures, numbered(n+1))
	}
	// A picture each second, until 0:08 and from 1:00 to 1:08.
	writeReel(t, dir, 0, time.Second, pictures[:8]...)
	writeReel(t, dir, 60, time.Second, pictures[8:]...)
	p, c := openProjector(t, dir)
	wantExact := func(n int, state string) {
		t.Helper()
		p.WaitFor("(({at, playing, waiting, exact, ended}) => !playing && !waiting && exact && " + state + ")(seen.at(-1))")
		rig.SamePicture(t, pictures[n], p.picture())
	}

	p.run("for (const at of [100, 61000, 30000, 2500]) projector.show(began + at)")
	wantExact(2, "at === 2500")
	p.run("projector.step(1); projector.step(1); projector.step(-1)")
	wantExact(3, "at === 3000")

	p.run("projector.play(began, {speed: 2})")
	p.WaitFor("seen.at(-1).playing && !seen.at(-1).waiting && seen.at(-1).at > 1000")
	p.run("projector.pause()")
	wantExact(browser.Eval[int](p.Tab, "seen.at(-1).at")/1000, "!ended")

	p.run("window.resumed = seen.length; projector.play(began, {speed: 4})")
	p.WaitFor("seen.slice(resumed).some(({waiting}) => !waiting)")
	c.cut()
	wantExact(15, "ended")
	if !p.Is(`seen.some(({absent}) => absent === "gap")`) {
		t.Error("the gap was not shown")
	}
	if wrong := browser.Eval[string](p.Tab, `JSON.stringify(seen.filter(({at, red, absent, problem}) => {
		const picture = at < 0 ? 0 : at <= 8000 ? Math.min(1 + Math.floor(at / 1000), 8) : at < 60000 ? 0 : Math.min(Math.floor(at / 1000) - 51, 16);
		return problem || red !== 10 * picture || (at >= 0 && !!absent !== (picture === 0));
	}))`); wrong != "[]" {
		t.Errorf("these states were not those of the canvas: %s", wrong)
	}

	if got := browser.Eval[string](p.Tab, `(async () => {
		const file = await (await request("video?since=2020-01-01T03:00:00Z&until=2020-01-01T03:01:08Z", {})).blob();
		const video = Object.assign(document.createElement("video"), {src: URL.createObjectURL(file)});
		const event = (name) => new Promise((resolve, reject) => { video["on" + name] = resolve; video.onerror = () => reject(video.error.message); });
		await event("loadeddata");
		video.currentTime = 12.5;
		await event("seeked");
		const context = new OffscreenCanvas(1, 1).getContext("2d");
		context.drawImage(video, 0, 0);
		return [video.duration, Math.round(context.getImageData(0, 0, 1, 1).data[0] / 10)].join();
	})()`); got != "17.2,12" {
		t.Errorf("the saved video's duration, and its picture at 12.5 s, are %s", got)
	}
}
