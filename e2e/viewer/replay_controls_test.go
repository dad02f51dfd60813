package viewer_test

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// A reel is a player on what an earlier release left: two recordings of different sizes, a takeover between them, and no journal.
type reel struct{ *page }

func TestAnAdminWorksThePlayersControls(t *testing.T) {
	t.Parallel()
	dir, red := rig.Dir(t), image.NewRGBA(image.Rect(0, 0, 641, 361))
	draw.Draw(red, red.Rect, image.NewUniform(color.RGBA{R: 255, A: 255}), image.Point{}, draw.Src)
	writeReel(t, dir, 0, time.Minute, numbered(1), numbered(2), numbered(3))
	writeReel(t, dir, 240, time.Minute, red)
	ended := `{"time":"2020-01-01T03:03:50Z","event":"end","epoch":2,"name":"Ada","reason":"A code","since":"2020-01-01T03:03:10Z"}` + "\n"
	rig.Check(t, os.WriteFile(filepath.Join(dir, "screens/desk/audit.jsonl"), []byte(ended), 0o600))
	relay := rig.StartRelayIn(t, dir, "--screen", "desk=unix:"+filepath.Join(dir, "none"))
	c := newCable(t, strings.TrimPrefix(relay.URL, "http://"))
	r := reel{openPage(t, c.url+"/screens/desk/replay/#token="+relay.Token("admin")+"&at=2020-01-01T03:03:30Z", inIndia, sized(1280, 800, 1))}

	r.waitText(".absence", "Ada was in control")
	r.waitText(".absence", "Reason: A code")
	look("replay-takeover", r.page, nil)
	r.seeAPhotoBecomeExact()
	r.skipStillParts()
	r.WaitFor(`![...document.querySelectorAll("a.live")].some((link) => link.checkVisibility())`)
	look("replay-end", r.page, nil)
	r.goFullScreen()
	r.loseAVideo(c)
	r.zoomAndPan()
}

func (r reel) seeAPhotoBecomeExact() {
	r.run(`const note = document.querySelector(".coarse");
		new MutationObserver(() => (window.noted ||= note.checkVisibility())).observe(note, {attributes: true})`)
	r.press("Home", "Home", 0)
	r.WaitFor("window.noted && !" + visible(".coarse"))
	rig.SamePicture(r.t, numbered(1), r.picture())
}

// skipStillParts plays minutes at 1x, which would otherwise outlast the wait.
func (r reel) skipStillParts() {
	r.click("#skip")
	r.click("#play")
	r.waitText("#ended", "End of the recording")
	r.waitColour("#canvas", 0xff0000)
	r.WaitFor(`canvas.width === 641 && Math.abs(canvas.clientWidth / canvas.clientHeight - 641 / 361) < 0.02 && skip.ariaPressed === "true"`)
}

func (r reel) goFullScreen() {
	r.click("#fullscreen")
	r.WaitFor(`document.fullscreenElement?.contains(badge) && document.querySelector("#fullscreen").ariaPressed === "true"`)
	r.click("#fullscreen")
	r.WaitFor(`!document.fullscreenElement && document.querySelector("#fullscreen").ariaPressed === "false"`)
}

func (r reel) loseAVideo(c *cable) {
	r.click("#video-button")
	mend := c.swallow()
	r.click("#video-save")
	r.waitText("#video-status", "Making the video")
	look("replay-video", r.page, nil)
	r.click("#video-cancel")
	r.waitText("#video-status", "Cancelled. Nothing was saved.")
	mend()
	c.cut()

	r.run(`const real = fetch;
		const half = () => new Response(new ReadableStream({start: (body) => body.enqueue(new Uint8Array(9)), pull: (body) => body.error(new TypeError())}));
		window.fetch = async (address, options) => (String(address).includes("/video?") ? half() : real(address, options))`)
	r.click("#video-save")
	r.waitText("#video-status", "Nothing was saved. The relay can’t be reached, or broke off.")
	r.click("#video-close")
}

func (r reel) zoomAndPan() {
	// The timeline tells the time under the pointer.
	r.run(`window.timeAt = (share) => {
		const box = track.getBoundingClientRect();
		track.dispatchEvent(new PointerEvent("pointermove", {clientX: box.x + share * box.width, pointerId: 99}));
		return hint.textContent.match(/(\d\d):(\d\d):(\d\d)/).slice(1).reduce((sum, part) => 60 * sum + Number(part), 0) }`)
	after := func(gesture func(), outcome string) {
		r.t.Helper()
		r.run("window.was = {middle: timeAt(0.5), length: timeAt(1) - timeAt(0)}")
		gesture()
		r.WaitFor(fmt.Sprintf("((moved, grown) => %s)((timeAt(0.5) - was.middle) / was.length, (timeAt(1) - timeAt(0)) / was.length)", outcome))
	}
	wheel := func(modifiers int64) func() {
		return func() {
			at := r.middle("#track")
			call(r.page, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: "mouseWheel", X: at.X, Y: at.Y, DeltaX: -1, DeltaY: -100, Modifiers: modifiers})
		}
	}
	r.run(`location.hash = "at=2020-01-01T03:01:30Z"`)
	r.waitText("#stamp", "08:31:30")
	after(wheel(0), "grown < 0.7 && Math.abs(moved) < 0.01")
	after(wheel(shift), "Math.abs(grown - 1) < 0.01 && moved < -0.05")

	phone(r.page)
	r.WaitFor("innerWidth === 390")
	after(func() {
		at := r.middle("#track")
		r.touch("touchStart", point{at.X - 20, at.Y}, point{at.X + 20, at.Y})
		r.touch("touchMove", point{at.X - 60, at.Y}, point{at.X + 60, at.Y})
		r.touch("touchEnd")
	}, "Math.abs(grown - 1 / 3) < 0.02 && Math.abs(moved) < 0.02")
	after(func() { r.swipe(r.middle("#axis"), -100, 0) }, "Math.abs(grown - 1) < 0.02 && moved > 0.2")
	r.waitText("#stamp", "08:31:30")
	look("replay-zoomed", nil, r.page)
}
