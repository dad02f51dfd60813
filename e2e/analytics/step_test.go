package analytics_test

import (
	"image"
	"net/http"
	"testing"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
)

// TestAScreenshotShowsTheResult holds on a machine of any speed. How long each kind of step takes is tested in package analytics.
func TestAScreenshotShowsTheResult(t *testing.T) {
	t.Parallel()
	s, network := &testbed{T: t, x: rig.StartXvnc(t, rig.XvncOptions{Size: image.Pt(800, 640)})}, rig.NewNetwork(t)
	network.Do(func() { s.site = rig.StartSite(t, http.FileServer(http.Dir("testdata"))) })
	s.tab = browser.HeadedIn(t, network, s.x.Display, "--kiosk") // no toolbar, which changes late on a busy machine
	s.relay = rig.StartRelay(t, "--screen", "desk="+s.x.Source())
	s.bot = s.relay.Client(s.relay.Token("agent")).Screen("desk")

	s.play("a late result", "/step.html?result=page&ms=900", func(s *testbed) {
		s.x.WaitStill()
		s.act(s.click("button"))
		got := s.screenshot(rig.Patience.Seconds())
		mark := s.place("out").Min.Add(image.Pt(5, 8))
		if colour := rig.DecodePNG(s, got.PNG).RGBAAt(mark.X, mark.Y); colour.R != 0 || !*got.Changed {
			s.Errorf("the result's mark is %v, and changed is %v", colour, *got.Changed)
		}
	})
	s.play("what changed says", "/step.html", func(s *testbed) {
		for _, c := range []struct {
			actions client.Actions
			within  float64
			want    bool
		}{
			{client.Actions{s.click("field"), {Action: "type", Text: "invoices"}}, rig.Patience.Seconds(), true},
			{client.Actions{{Action: "key", Text: "F9"}}, 0.6, false},
			{nil, 0, false},
		} {
			// Text that is still arriving is a change too, so each step may take some tries.
			rig.Eventually(s, "the right answer", func() bool { return *s.screenshot(c.within, c.actions...).Changed == c.want })
		}
	})
}

// screenshot sends the actions and a screenshot as one batch.
func (s *testbed) screenshot(duration float64, after ...client.Action) client.Result {
	s.Helper()
	outcome, err := s.bot.Act(s.Context(), client.Batch{Actions: append(after, client.Action{Action: "screenshot", Duration: &duration})})
	rig.Check(s, err)
	return outcome.Results[len(after)]
}
