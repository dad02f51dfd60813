package viewer_test

import (
	"fmt"
	"image"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
	"github.com/screenrelay/screenrelay/internal/workload"
)

// recordPictures keeps the picture messages that the page receives.
const recordPictures = `
	window.recorded = [];
	window.WebSocket = class extends WebSocket {
		constructor(url) {
			super(url);
			this.addEventListener("message", ({data}) => new Uint8Array(data)[0] === 1 && recorded.push(data));
		}
	}`

// replayPictures takes the recording through the viewer's modules to a blank canvas. It gives the milliseconds
// until a pixel can be read back, which makes the browser finish drawing.
const replayPictures = `(async () => {
	const [{Pictures}, {Surface}, {Reader}] = await Promise.all(
		["picture/pictures", "picture/surface", "link/protocol"].map((name) => import("/static/" + name + ".js")));
	document.querySelector("#replay")?.remove();
	const canvas = Object.assign(document.body.appendChild(document.createElement("canvas")), {id: "replay"});
	const surface = new Surface(canvas, {resized() {}, cursor() {}});
	const start = performance.now();
	await new Promise((resolve, failed) => {
		const pictures = new Pictures(surface, {painted: (_, upTo) => upTo === recorded.length && resolve(), failed});
		for (const message of recorded) {
			const reader = new Reader(message);
			reader.u8();
			pictures.receive(reader);
		}
	});
	canvas.getContext("2d").getImageData(0, 0, 1, 1);
	return performance.now() - start;
})()`

// BenchmarkPaintText times the decoding and painting of a full screen of text. The target is 50 ms.
func BenchmarkPaintText(b *testing.B) {
	frames := workload.Frames(b, workload.Browsing)
	text := frames[len(frames)-1]
	x := rig.StartXvnc(b, rig.XvncOptions{Size: workload.Size})
	x.HideCursor()
	x.Paint(image.Point{}, text)
	relay := rig.StartRelay(b, "--screen", "desk="+x.Source())
	p := openPage(b, fmt.Sprintf("%s/screens/desk/#token=%s", relay.URL, relay.Token("watch")), running(recordPictures))
	rig.WaitSamePicture(b, x.Screenshot, p.picture)

	var total, worst float64
	for b.Loop() {
		took := browser.Eval[float64](p.Tab, replayPictures)
		total, worst = total+took, max(worst, took)
	}
	rig.SamePicture(b, text, p.Canvas("#replay"))
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(total/float64(b.N), "ms/screen")
	b.ReportMetric(worst, "ms/worst")
	b.ReportMetric(browser.Eval[float64](p.Tab, "new Blob(recorded).size")/1000, "kB")
}
