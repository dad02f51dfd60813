package viewer_test

import (
	"image"
	"slices"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestActivityPanelAndWallMarks(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	p := d.open("Ada")
	p.click("#activity-button")
	p.WaitFor(`["still", "active", "blank"].includes(verdict.dataset.kind)`) // the analyser has its first picture, so the square is a change
	p.click("#heat-switch")
	d.x.Fill(image.Rect(320, 320, 480, 480), 0xFFFFFF)
	p.WaitFor(visible(`#timeline [data-series="text"]`) + "&&" + visible("#heat"))
	rig.Eventually(t, "heat on the square alone", func() bool {
		heat := p.Canvas("#heat")
		return heat != nil && heat.RGBAAt(25, 25).A > 0 && heat.RGBAAt(5, 5).A == 0
	})
	if !p.Is("Math.abs(heat.getBoundingClientRect().right - canvas.getBoundingClientRect().right) < 2 && canvas.getBoundingClientRect().right <= activity.offsetLeft") {
		t.Error("the heatmap is off the picture, or the panel covers it")
	}

	d.x.Fill(d.x.Bounds(), 0)
	bot := d.as("agent")
	rig.Eventually(t, "the verdict", func() bool {
		_, err := bot.Act(t.Context(), client.Batch{Actions: client.Actions{{Action: "left_click"}}})
		rig.Check(t, err)
		time.Sleep(450 * time.Millisecond)
		return p.Is(`verdict.dataset.kind === "stuck"`)
	})
	wall := openPage(t, plain(d.relay.URL)+"/#token="+d.relay.Token("watch"))
	wall.WaitFor(visible(`[data-mark="stuck"]`) + "&&" + visible(`[data-mark="blank"]`))

	p.takeOver()
	p.waitText("#verdict", "takeover")
	p.WaitFor("heat.hidden")
	history, err := d.as("watch").History(t.Context(), 0)
	rig.Check(t, err)
	for _, kind := range []client.EventType{client.ActivityStuck, client.ActivityResumed} {
		if !slices.ContainsFunc(history.Events, func(e client.Event) bool { return e.Type == kind && e.StuckReason == "no_effect" }) {
			t.Errorf("no %s among %+v", kind, history.Events)
		}
	}
	wall.WaitFor(`!document.querySelector("[data-mark]")`)
	d.x.Pause()
	defer d.x.Resume()
	wall.WaitFor(visible(`[data-mark="stale"]`))
}
