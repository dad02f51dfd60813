package viewer_test

import (
	"fmt"
	"image"
	"net/http"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
	"github.com/screenrelay/screenrelay/internal/rig/workload"
)

// recordPictures keeps the picture messages that the page receives.
const recordPictures = `
	window.recorded = [];
	window.WebSocket = class extends WebSocket {
		constructor(...call) {
			super(...call);
			this.addEventListener("message", ({data}) => new Uint8Array(data)[0] === 1 && recorded.push(data));
		}
	}`

// replayPictures takes the recording through the viewer's modules to a new canvas, or to the last one painted
// over. It gives the milliseconds until a pixel can be read back, which makes the browser finish drawing.
const replayPictures = `(async (fresh) => {
	const [{Pictures}, {Surface}, {Reader}] = await Promise.all(
		["picture/pictures", "picture/surface", "link/protocol"].map((name) => import("/source/static/" + name + ".js")));
	if (fresh || !window.surface) {
		document.querySelector("#replay")?.remove();
		document.body.append(Object.assign(document.createElement("canvas"), {id: "replay"}));
		window.surface = new Surface(replay, {resized() {}, cursor() {}});
	} else {
		const {width, height} = replay;
		surface.paintRows({x: 0, y: 0, width, height}, (pixels, at) => pixels.fill(0xffff00ff, at, at + width));
		surface.present();
	}
	const start = performance.now();
	await new Promise((resolve, failed) => {
		const pictures = new Pictures(surface, {painted: (_, upTo) => upTo === recorded.length && resolve(), failed});
		for (const message of recorded) {
			const reader = new Reader(message);
			reader.u8();
			pictures.receive(reader);
		}
	});
	replay.getContext("2d").getImageData(0, 0, 1, 1);
	return performance.now() - start;
})(%t)`

// BenchmarkPaintText times the decoding and painting of a full screen of text. The target is 50 ms.
func BenchmarkPaintText(b *testing.B) {
	text := workload.Sample(b, workload.Browsing, 1)[0]
	x := rig.StartXvnc(b, rig.XvncOptions{Size: workload.Size})
	x.HideCursor()
	x.Paint(image.Point{}, text)
	relay := rig.StartRelay(b, "--screen", "desk="+x.Source())
	site := http.NewServeMux()
	site.Handle("/source/", http.StripPrefix("/source", browser.ViewerSource(b)))
	site.Handle("/", proxyTo(b, relay))
	base := rig.StartSite(b, site)
	p := openPage(b, fmt.Sprintf("%s/screens/desk/#token=%s", base, relay.Token("watch")), running(recordPictures), withoutWebRTC)
	rig.WaitSamePicture(b, x.Screenshot, p.picture)

	recorded := browser.Eval[string](p.Tab, "JSON.stringify(recorded.map((data) => [...new Uint8Array(data)]))")

	for _, onto := range []string{"new page", "new canvas", "same canvas"} {
		b.Run(onto, func(b *testing.B) {
			var total, worst float64
			tab := p.Tab
			for b.Loop() {
				if onto == "new page" { // in a process of its own, where the decoder has never run
					tab = openPage(b, base+"/").Tab
					browser.Eval[bool](tab, "window.recorded = "+recorded+".map((bytes) => Uint8Array.from(bytes).buffer); true")
					time.Sleep(500 * time.Millisecond)
				}
				took := browser.Eval[float64](tab, fmt.Sprintf(replayPictures, onto != "same canvas"))
				total, worst = total+took, max(worst, took)
			}
			rig.SamePicture(b, text, tab.Canvas("#replay"))
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(total/float64(b.N), "ms/screen")
			b.ReportMetric(worst, "ms/worst")
		})
	}
}
