package gate_test

import (
	"fmt"
	"image"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
	"github.com/screenrelay/screenrelay/relay"
)

// slowPage takes a given time for each character, and 200 ms to decline a shortcut.
const slowPage = `<!doctype html><textarea id=field style="width:95vw;height:90vh"></textarea><script>
const work = (ms) => { for (const end = performance.now() + ms; performance.now() < end;); };
field.oninput = () => work(%d);
onkeydown = (event) => { if (event.ctrlKey && event.key == "l") work(window.stall ?? 200); };
</script>`

func (d *desk) act(inputs ...relay.Input) error {
	return d.screen.Bot().Act(d.t.Context(), d.screen.Lease().Epoch, inputs...)
}

// openPage shows html at every address of 127.0.0.1:6200, in a browser that can reach nothing else.
func (d *desk) openPage(html string) *browser.Tab {
	d.startWindowManager()
	network := rig.NewNetwork(d.t)
	site := &httptest.Server{Config: &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, html)
	})}}
	network.Do(func() {
		var err error
		site.Listener, err = net.Listen("tcp", "127.0.0.1:6200")
		rig.Check(d.t, err)
	})
	site.Start()
	d.t.Cleanup(site.Close)
	tab := browser.HeadedIn(d.t, network, d.Display)
	tab.Navigate(site.URL)
	return tab
}

func (d *desk) focusField(tab *browser.Tab) {
	d.t.Helper()
	d.waitFreshness(relay.Live)
	rig.Eventually(d.t, "the field to take the focus", func() bool {
		_ = d.act(relay.Pointer{At: image.Pt(400, 400), Buttons: 1}, relay.Pointer{At: image.Pt(400, 400)})
		return browser.Eval[bool](tab, "document.hasFocus() && document.activeElement == field")
	})
}

func BenchmarkTyping(b *testing.B) {
	text := strings.Repeat("lorem ipsum ", 50)
	for _, handler := range []int{0, 5, 20} {
		b.Run(fmt.Sprintf("handler=%dms", handler), func(b *testing.B) {
			d := newDesk(b)
			tab := d.openPage(fmt.Sprintf(slowPage, handler))
			d.WaitStill()
			d.focusField(tab)
			typed := 0
			for b.Loop() {
				rig.Check(b, d.act(relay.Text(text)))
				typed += len(text)
				tab.WaitFor(fmt.Sprint("field.value.length == ", typed))
			}
			b.ReportMetric(float64(typed)/b.Elapsed().Seconds(), "chars/s")
		})
	}
}

func TestInputGoesNoFasterThanAPageTakesIt(t *testing.T) {
	t.Parallel()
	d := newDesk(t, withoutDisplay, func(config *relay.Config) { config.Remote = true })
	tab := d.openPage(fmt.Sprintf(slowPage, 20))
	focus := func() {
		d.WaitStill()
		d.focusField(tab)
	}

	t.Log("a takeover in the middle of a long text")
	focus()
	typing := make(chan error)
	go func() { typing <- d.act(relay.Text(strings.Repeat("lorem ipsum ", 800))) }()
	tab.WaitFor("field.value.length > 40")
	// The page cannot be asked in time, since it handles keys first. So it is told the time of the takeover later.
	browser.Eval[bool](tab, "window.times = []; field.addEventListener('input', () => times.push(Date.now())); true")
	ada := d.join("ada").takeOver()
	answered := time.Now()
	wantError(t, <-typing, relay.ErrStaleEpoch)
	rig.Eventually(t, "the lease to settle", func() bool { return !d.screen.State().Lease.Settling })
	settled := time.Now()
	ada.do(relay.Text("!"))
	tab.WaitFor("field.value.endsWith('!')")
	since := func(moment time.Time) int {
		return browser.Eval[int](tab, fmt.Sprintf("times.filter((time) => time > %d).length - 1", moment.UnixMilli()))
	}
	if late, unsettled := since(answered), since(settled); late > 25 || unsettled > 0 {
		t.Errorf("%d characters of 20 ms came after the takeover, %d of them after it had settled", late, unsettled)
	}

	t.Log("an address after a shortcut, from a person, and from the bot on a page that stalls")
	ada.chord(control, 'l')
	ada.typeByKeys("127.0.0.1:6200/person\n")
	tab.WaitFor("location.href == 'http://127.0.0.1:6200/person'")
	rig.Check(t, ada.handBack(false))
	focus()
	browser.Eval[int](tab, "window.stall = 2500")
	rig.Check(t, d.act(down(control), down('l'), up('l'), up(control)))
	rig.Check(t, d.act(relay.Text("127.0.0.1:6200/bot\n")))
	tab.WaitFor("location.href == 'http://127.0.0.1:6200/bot'")
}
