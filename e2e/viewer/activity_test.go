package viewer_test

import (
	"encoding/json"
	"fmt"
	"image"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestActivityPanelAndWallMarks(t *testing.T) {
	t.Parallel()
	type links struct {
		URL     string
		LiveURL string `json:"live_url"`
	}
	told := make(chan links, 10)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var call struct{ Data links }
		_ = json.NewDecoder(r.Body).Decode(&call) // the links are then empty
		told <- call.Data
	}))
	t.Cleanup(receiver.Close)
	d := newDeskWith(t, "--notify", receiver.URL)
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
	watch := d.relay.Token("watch")
	wall := openPage(t, plain(d.relay.URL)+"/#token="+watch, phone)
	wall.WaitFor(visible(`[data-mark="stuck"]`) + "&&" + visible(`[data-mark="blank"]`))

	t.Log("the wall and the webhook lead to the player, at the moment when the bot became stuck")
	stuck, err := d.as("watch").SearchHistory(t.Context(), client.HistoryQuery{Types: []client.EventType{client.ActivityStuck}})
	rig.Check(t, err)
	const leadsTo = `document.querySelector(".replay:not([hidden])")?.href === %q`
	at, player := "at="+stuck.Events[0].Time.String(), plain(d.relay.URL)+"/screens/desk/replay/#token="+watch
	wall.WaitFor(fmt.Sprintf(leadsTo, player+"&"+at))
	look("wall-stuck", nil, wall)
	rig.Eventually(t, "the webhook", func() bool { return len(told) > 0 })
	live := d.relay.URL + "/screens/desk/"
	if got, want := <-told, (links{live + "replay/#" + at, live}); got != want {
		t.Errorf("the webhook got %+v, want %+v", got, want)
	}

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
	wall.WaitFor(`!document.querySelector("[data-mark]") && ` + fmt.Sprintf(leadsTo, player))
	d.x.Pause()
	defer d.x.Resume()
	wall.WaitFor(visible(`[data-mark="stale"]`))
}

func TestWallOffersAReplayOnlyWhereThereIsOne(t *testing.T) {
	t.Parallel()
	o := newOffice(t, 1)
	edge := rig.StartRelay(t, "--screen", "s01="+o.relay.Client(o.relay.Token("watch")).Screen("s01").RFBURL(false))
	wall := o.openWall(o.relay.URL)
	for link, offered := range map[string]bool{
		o.relay.URL + "/#token=" + o.relay.Token("admin"): true,
		o.relay.URL + "/#token=" + o.bot.Token:            false,
		edge.URL + "/#token=" + edge.Token("watch"):       false,
	} {
		wall.Navigate("about:blank")
		wall.Navigate(link)
		wall.WaitFor(`performance.getEntriesByName(location.origin + "/api/v1/screens").length > 2`) // by when it knows its role
		if offered {
			wall.WaitFor(visible(".replay"))
		} else if wall.Is(visible(".replay")) {
			t.Errorf("%s offers a replay", link)
		}
	}
}
