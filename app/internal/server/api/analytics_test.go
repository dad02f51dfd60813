package api_test

import (
	"bufio"
	"fmt"
	"image"
	"image/png"
	"slices"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/relay/activity"
)

func TestAnalyticsAreBehindTheFence(t *testing.T) {
	f := start(t)
	agent, person := f.token(token.Agent), f.token(token.Control)
	f.x.HideCursor()
	for _, body := range []string{`{"until": "done"}`, `{"timeout": 0}`, `{"timeout": 1e300}`, `{"quiet": 11}`, `{"timeout": "1s"}`} {
		f.expect("400 bad_request", "POST "+desk+"/wait", agent, body)
	}
	f.expect("400 bad_request", "GET "+desk+"/heatmap?size=9", agent, "")
	f.expect("404 no_such_capture", "POST "+desk+"/wait", agent, `{"since": "nonsense"}`)
	f.expect("409 stale_epoch", "POST "+desk+"/wait", agent, `{"epoch": 9}`)
	f.expect("503 screen_unreachable", "POST /api/v1/screens/other/wait", agent, "")

	id := f.open("GET "+desk+"/capture", agent, nil).Header.Get("Screenrelay-Capture")
	events := bufio.NewScanner(f.open("GET "+desk+"/events", person, nil).Body)
	for events.Scan() && events.Text() != "event: activity" {
	}
	if !events.Scan() || !strings.Contains(events.Text(), `"blank":true`) {
		t.Errorf("a black screen's event is %q", events.Text())
	}

	waited := make(chan string)
	go func() {
		waited <- outcome(f.open("POST "+desk+"/wait", agent, strings.NewReader(`{"until": "changed", "timeout": 120}`)))
	}()
	summary := func() activity.Summary { return call[activity.Summary](f, "GET "+desk+"/analytics", person, "") }
	heat := func() uint32 {
		picture, err := png.Decode(f.open("GET "+desk+"/heatmap", agent, nil).Body)
		rig.Check(t, err)
		_, _, _, alpha := picture.At(520, 380).RGBA()
		return alpha
	}
	before := heat()
	f.expect("ok", "POST "+desk+"/takeover", person, "")
	if got := <-waited; got != "423 human_has_control" {
		t.Errorf("a wait across a takeover: %s", got)
	}
	secret := image.Rect(500, 300, 700, 400)
	f.x.Fill(secret, 0xFFFFFF)
	for _, route := range []string{"GET %s/analytics", "GET %s/heatmap", "GET %s/changes", "POST %s/wait"} {
		f.expect("423 human_has_control", fmt.Sprintf(route, desk), agent, "")
	}
	rig.Eventually(t, "the pause", func() bool { return summary().Paused == activity.Takeover })
	f.expect("ok", "POST "+desk+"/handback", person, "")
	rig.Eventually(t, "the end of the pause", func() bool { return summary().Paused == "" })
	if heat() > before {
		t.Error("the takeover warmed the heatmap")
	}
	changes := call[activity.Changes](f, "GET "+desk+"/changes?since="+id, agent, "")
	if !slices.Contains(changes.Regions, activity.RegionOf(secret)) {
		t.Errorf("what the human left is not among %+v", changes)
	}
}
