package viewer_test

import (
	"bytes"
	"fmt"
	"image"
	"math"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
)

// The colours of a night's screen, in their order, and what its bot asks.
const (
	atDusk, onceClicked, onceDragged, atDawn = 0x336699, 0xcc3322, 0x22aa55, 0xeecc44

	plea = `Sign in at <a href="https://example.com">the portal</a>`
)

var clickedAt, draggedTo = image.Pt(200, 150), image.Pt(610, 420)

// A night is a recorded screen on which the bot has clicked, dragged and asked for help, and Ada has taken over and handed back.
type night struct {
	*desk
	dusk, held time.Time // before all that, and within the takeover
}

func newNight(t *testing.T) night {
	x := startScreen(t, image.Pt(800, 600))
	n := night{desk: &desk{t, x, rig.StartRelay(t, "--screen", "desk="+x.Source(), "--record")}}
	n.dusk = n.record(atDusk)
	n.botActs("", client.Action{Action: "left_click", Coordinate: coordinate(clickedAt)})
	n.record(onceClicked)
	n.botActs("", client.Action{Action: "left_click_drag", StartCoordinate: coordinate(clickedAt), Coordinate: coordinate(draggedTo)})
	n.record(onceDragged)
	n.ask(plea)
	ada := n.relay.Client(n.relay.Token("control", "--name", "Ada")).Screen("desk")
	_, err := ada.TakeOver(t.Context(), client.Takeover{Reason: "The <b>code</b>"})
	rig.Check(t, err)
	x.Fill(x.Bounds(), atDawn)
	n.held = time.Now()
	time.Sleep(100 * time.Millisecond)
	_, err = ada.HandBack(t.Context(), client.Handback{})
	rig.Check(t, err)
	n.record(atDawn)
	return n
}

func coordinate(p image.Point) []float64 { return []float64{float64(p.X), float64(p.Y)} }

// record fills the screen, and returns a moment at which the recording has it so.
func (n night) record(colour uint32) (at time.Time) {
	n.t.Helper()
	n.x.Fill(n.x.Bounds(), colour)
	watcher := n.as("watch")
	rig.Eventually(n.t, fmt.Sprintf("%06x in the recording", colour), func() bool {
		timeline, err := watcher.Timeline(n.t.Context(), client.TimelineQuery{Buckets: 1})
		if err != nil || len(timeline.Recorded) == 0 {
			return false
		}
		at = timeline.Recorded[len(timeline.Recorded)-1].End.Add(-time.Millisecond)
		frame, err := watcher.Frame(n.t.Context(), at)
		if err != nil || !at.After(n.held) {
			return false
		}
		picture, _, err := image.Decode(bytes.NewReader(frame.PNG))
		rig.Check(n.t, err)
		r, g, b, _ := picture.At(9, 9).RGBA()
		return r>>8<<16|g>>8<<8|b>>8 == colour
	})
	return at
}

var india = time.FixedZone("", 330*60)

func inIndia(p *page) {
	call(p, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "Asia/Kolkata"})
}

func (p *page) waitColour(canvas string, colour uint32) {
	p.t.Helper()
	p.WaitFor(fmt.Sprintf(`%s && String(document.querySelector(%q).getContext("2d").getImageData(9, 9, 1, 1).data) === "%d,%d,%d,255"`,
		visible(canvas), canvas, colour>>16, colour>>8&0xff, colour&0xff))
}

// chooseEntry clicks the row of the list that has the text.
func (p *page) chooseEntry(text string) {
	p.t.Helper()
	p.WaitFor(fmt.Sprintf(`window.row = [...document.querySelectorAll("#entries li")].find((row) => row.textContent.includes(%q))`, text))
	p.click(fmt.Sprintf("#entries li:nth-child(%d) button", browser.Eval[int](p.Tab, "[...row.parentNode.children].indexOf(row) + 1")))
}

func (p *page) wantMark(pixel image.Point) {
	p.t.Helper()
	p.WaitFor(visible(".mark i"))
	got := browser.Eval[point](p.Tab, `{ const box = document.querySelector(".mark i").getBoundingClientRect(); ({X: box.x + box.width / 2, Y: box.y + box.height / 2}) }`)
	if want := p.over(pixel); math.Hypot(got.X-want.X, got.Y-want.Y) > 1 {
		p.t.Errorf("the mark is at %v, and the pixel %v at %v", got, pixel, want)
	}
}

// wantStamp waits for a time in the page's mark and its title, which must be whole and in view.
func (p *page) wantStamp(at time.Time) {
	p.t.Helper()
	clock := at.In(india).Format(time.TimeOnly)
	p.waitText("#stamp", clock)
	p.waitText("#stamp", "5:30")
	p.WaitFor(fmt.Sprintf(`/^Replay .*%s/.test(document.title) && [badge, stamp].every((part) => {
		const box = part.getBoundingClientRect();
		return box.top >= 0 && box.right <= innerWidth && part.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2)) })`, clock))
}

func (p *page) fill(field, text string) {
	p.t.Helper()
	p.run(fmt.Sprintf(`{ const field = document.querySelector(%q); field.focus(); field.select() }`, field))
	p.insert(text)
}

func TestThePlayersLogic(t *testing.T) {
	t.Parallel()
	if output, err := exec.Command("node", "testdata/replay.test.mjs").CombinedOutput(); err != nil {
		t.Errorf("%v:\n%s", err, output)
	}
}

func TestReplayingANight(t *testing.T) {
	t.Parallel()
	n := newNight(t)
	base := plain("http://"+rig.StartNginx(t, "", rig.NginxLocation(t, "bots", n.relay.URL))) + "/bots/screens/desk/"
	address := func(at time.Time) string {
		return base + "replay#token=" + n.relay.Token("control") + "&at=" + at.In(india).Format(time.RFC3339Nano)
	}
	t.Run("on a laptop", func(t *testing.T) {
		p := openPage(t, address(n.dusk), inIndia, sized(1280, 800, 1))
		p.waitColour("#canvas", atDusk)
		p.wantStamp(n.dusk)
		n.lookAtEntries(p)
		n.moveAbout(p)
		n.saveAVideo(p)

		p.press("l", "KeyL", 0)
		if link := browser.Eval[string](p.Tab, `document.querySelector("#share input").value`); !strings.HasPrefix(link, base+"replay/#at=20") || p.Is(`location.href.includes("token")`) {
			t.Errorf("the link is %s, or the address has the token", link)
		}
		p.click("#share .dismiss")
		p.press("End", "End", 0)
		p.waitText("#ended", "not live")
		p.click("#ended .live")
		p.waitFreshness("live").click("#replay")
		p.waitColour("#canvas", atDawn)
		p.waitText("#badge", "Replay")
	})
	t.Run("on a phone", func(t *testing.T) { n.replayOnAPhone(openPage(t, address(n.dusk), inIndia, phone)) })
}

func (n night) lookAtEntries(p *page) {
	p.chooseEntry("Clicked at 200, 150")
	p.waitColour("#canvas-after", onceClicked)
	p.waitColour("#canvas", atDusk)
	p.wantMark(clickedAt)
	p.audit("an entry")
	p.press("ArrowDown", "ArrowDown", 0)
	p.waitText("#caption", "Dragged from 200, 150 to 610, 420")
	p.waitColour("#canvas", onceClicked)
	p.click("#sides [value=after]")
	p.waitColour("#canvas", onceDragged)
	p.wantMark(draggedTo)

	p.click("#canvas")
	if at, held := n.x.Pointer(); at != draggedTo || held != 0 {
		p.t.Errorf("a click on the replay has left the screen's pointer at %v, holding %#x", at, held)
	}

	p.run(fmt.Sprintf("location.hash = %q", "at="+url.QueryEscape(n.held.Format(time.RFC3339Nano))))
	p.waitText(".absence", "Ada was in control")
	p.waitText(".absence", "Reason: The <b>code</b>")
	p.waitText("#entries", plea)
	p.WaitFor("!" + visible("#canvas") + ` && ["activity", "action", "help", "takeover"].every((kind) => track.querySelector("[data-kind=" + kind + "]").getBBox().width > 0)`)
}

func (n night) moveAbout(p *page) {
	p.press("g", "KeyG", 0)
	p.fill("#goto input", "half past three")
	p.click("#goto .primary")
	p.waitText("#goto", "is not a time")
	p.fill("#goto input", n.dusk.In(india).Format("15:04:05.000"))
	p.click("#goto .primary")
	p.waitColour("#canvas", atDusk)
	p.click("#step-on")
	p.waitColour("#canvas", onceClicked)
	p.press("ArrowLeft", "ArrowLeft", 0)
	p.waitColour("#canvas", atDusk)

	p.run(`new MutationObserver(() => (window.marked ||= !!document.querySelector(".mark"))).observe(panes, {childList: true, subtree: true})`)
	for range 4 {
		p.press(">", "Period", shift)
	}
	p.click("#play")
	p.waitText("#ended", "End of the recording")
	p.waitColour("#canvas", atDawn)
	p.WaitFor(`window.marked && speed.value === "16"`)
}

func (n night) saveAVideo(p *page) {
	device := p.t.TempDir()
	window := call(p, target.GetTargetInfo, target.GetTargetInfoParams{})
	_, err := chromedp.CallBrowser(p.Context, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{
		Behavior: "allow", DownloadPath: device, BrowserContextID: window.TargetInfo.BrowserContextID})
	rig.Check(p.t, err)
	save := func(start, end, outcome string) {
		p.fill("#video-start", start)
		p.fill("#video-end", end)
		p.click("#video-save")
		p.waitText("#video-status", outcome)
	}
	p.click("#video-button")
	save("2020-01-01 03:12", "2020-01-01 03:11", "The end must come after the start")
	save("2020-01-01 03:12", "2020-01-01 03:13", "Nothing was saved. The relay answers")
	save(n.dusk.Format(time.RFC3339Nano), n.held.Format(time.RFC3339Nano), "Sent to your downloads")
	rig.Eventually(p.t, "a WebM file on the device", func() bool {
		saved, _ := os.ReadFile(filepath.Join(device, n.dusk.In(india).Format("desk-2006-01-02-150405.webm")))
		return bytes.HasPrefix(saved, []byte("\x1a\x45\xdf\xa3"))
	})
	p.click("#video-close")
}

func (n night) replayOnAPhone(p *page) {
	p.waitColour("#canvas", atDusk)
	p.swipe(p.middle("#track"), 190, 0)
	p.waitColour("#canvas", atDawn)
	p.chooseEntry("Clicked at 200, 150")
	p.waitColour("#canvas", atDusk)
	p.wantMark(clickedAt)

	spot := p.over(clickedAt)
	p.touch("touchStart", point{spot.X - 20, spot.Y}, point{spot.X + 20, spot.Y})
	p.touch("touchMove", point{spot.X - 60, spot.Y}, point{spot.X + 60, spot.Y})
	p.touch("touchEnd")
	p.WaitFor("canvas.clientWidth > 800")
	p.wantMark(clickedAt)
	p.click(".whole")
	p.WaitFor("canvas.clientWidth < 390")
	p.run(`for (const type of ["down", "up"]) addEventListener("pointer" + type, (event) => Object.defineProperty(event, "timeStamp", {value: 0}), true)`) // however slow the machine
	for _, outcome := range []string{"canvas.clientWidth >= 799", "canvas.clientWidth < 390"} {
		p.tap(spot)
		p.tap(spot)
		p.WaitFor(outcome)
	}

	p.run(fmt.Sprintf("location.hash = %q", "at="+n.dusk.UTC().Format(time.RFC3339Nano)))
	for _, as := range postures {
		if as.keyboard {
			continue
		}
		call(p, cdppage.SetFontSizes, cdppage.SetFontSizesParams{FontSizes: &cdppage.FontSizes{Standard: as.text}})
		phoneOf(as.width, as.height)(p)
		p.WaitFor(fmt.Sprintf("app.clientWidth === %d && document.body.scrollWidth === %[1]d && deck.scrollWidth === deck.clientWidth && canvas.clientHeight > 100", as.width))
		p.run("deck.scrollTop = 9999")
		p.wantStamp(n.dusk)
		look("replay-"+as.name, nil, p)
	}
	p.run("deck.scrollTop = 0")
	p.audit("a phone")
}
