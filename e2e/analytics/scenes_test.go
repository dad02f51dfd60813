package analytics_test

import (
	"image"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/relay/activity"
)

// TestScenes plays on all testbeds at once, however few the cores: a scene is mostly waiting.
func TestScenes(t *testing.T) {
	var playing sync.WaitGroup
	open := func(name string, scenes func(*testbed), browserFlags ...string) {
		playing.Go(func() { t.Run(name, func(t *testing.T) { scenes(newTestbed(t, browserFlags...)) }) })
	}
	open("changes", whatCounts)
	open("stuck", deadButton, "--kiosk") // no toolbar, so that a page can be blank
	open("progress", cycleAndProgress)
	playing.Wait()
}

func whatCounts(s *testbed) {
	s.play("a loading page", "/scene.html?spinner&loading", func(s *testbed) {
		s.until("the spinner to be ignored", func(now activity.Summary) bool { return now.IdleSeconds >= 1 && s.in("spinner", now.Ignored) })
		s.settle()
		s.neverSettles("spinner", activity.Wait{Animations: true})
		s.capture()
		close(s.release)
		s.want(activity.Changed, activity.Wait{Since: activity.LastCapture})
		s.want(activity.Settled, activity.Wait{Animations: true})
		changes, err := s.bot.Changes(s.Context(), "")
		rig.Check(s, err)
		if len(changes.Regions) == 0 || rectangle(changes.Regions[0]).Size() != image.Pt(320, 240) || !s.in("photo", changes.Regions) {
			s.Errorf("the photo is at %v, and the changes are %+v", s.place("photo"), changes)
		}
		// An MCP client with captures of half the size is told the same in its own coordinates.
		tool, half := s.mcp("--width", "400"), changes.Regions[0]
		half = activity.RegionOf(image.Rect(half.X/2, half.Y/2, (half.X+321)/2, (half.Y+241)/2))
		for name, arguments := range map[string]string{"changed_regions": `{}`, "wait_for_screen": `{"until": "changed", "since": "last"}`} {
			if got := tool(name, arguments); !slices.Contains(got.Regions, half) {
				s.Errorf("%s: %+v lacks %+v", name, got, half)
			}
		}
		rig.Eventually(s, "a photo in the timeline", func() bool {
			return slices.ContainsFunc(s.analytics().Timeline, func(step activity.Step) bool { return step.Changing.Photo > 0.02 })
		})
	})
	s.play("a caret and a clock", "/scene.html?field&clock", func(s *testbed) {
		s.act(s.click("field"))
		s.until("the clock to be ignored", func(now activity.Summary) bool { return now.IdleSeconds >= 2 && s.in("clock", now.Ignored) })
		rig.Eventually(s, "a wait that only the caret disturbs", func() bool {
			waited := s.wait(activity.Wait{Until: activity.Changed, Timeout: new(0.4)})
			return waited.Outcome == "timeout" && s.in("field", waited.Ignored)
		})
		before := s.summary().Actions.Changed
		// The narrowest letters, one at a time, are still real changes.
		for _, letter := range "il." {
			s.step(client.Action{Action: "type", Text: string(letter)})
		}
		s.until("typing to count", func(now activity.Summary) bool { return now.Actions.Changed >= before+3 })
	})
}

func deadButton(s *testbed) {
	s.play("a dead button beside a video and a clock", "/scene.html?dead&video&clock", func(s *testbed) {
		s.until("motion", func(now activity.Summary) bool {
			return now.Content.Motion > 0.5 && now.Changing > 0.05 && now.IdleSeconds < 1 && s.in("clock", now.Ignored) && !now.Scrolling
		})
		s.neverSettles("video", activity.Wait{})
		heat := rig.DecodePNG(s, s.relay.Get(desk+"/heatmap", s.agent))
		video := s.place("video")
		if hot, cold := heat.RGBAAt(video.Min.X+100, video.Min.Y+100).A, heat.RGBAAt(100, 600).A; hot <= cold || heat.Rect != s.x.Bounds() {
			s.Errorf("a heatmap of %v has %d on the video and %d beside it", heat.Rect, hot, cold)
		}
		// A model never hits quite the same pixel twice, and the pointer's travel is no effect.
		aim, clicks := s.place("dead").Min, 0
		s.until("no effect", func(now activity.Summary) bool {
			if clicks++; clicks%16 == 0 {
				time.Sleep(3 * time.Second) // a video that a busy machine has stalled must be learnt again
			}
			aim = aim.Add(image.Pt(2, 0))
			s.act(clickAt(aim.Add(image.Pt(10, 10))))
			time.Sleep(700 * time.Millisecond)
			return now.StuckReason == activity.NoEffect
		})
	})
	s.play("a new page ends it", "/scene.html?text", func(s *testbed) {
		s.until("progress", func(now activity.Summary) bool { return !now.Stuck })
	})
	s.play("an empty page", "/scene.html?empty", func(s *testbed) {
		s.until("a blank screen", func(now activity.Summary) bool { return now.Blank })
		s.tab.Navigate(s.site + "/scene.html?text")
		s.until("something to see", func(now activity.Summary) bool { return !now.Blank })
	})
}

func cycleAndProgress(s *testbed) {
	getsOn := func(s *testbed, actions ...client.Action) {
		for _, action := range actions {
			s.step(action)
			if now := s.summary(); now.Stuck || now.Blank {
				s.Fatalf("after %+v: %+v", action, now)
			}
		}
	}
	s.play("browsing", "/manual/tutorial/controlflow.html", func(s *testbed) {
		s.settle()
		wheel := client.Action{Action: "scroll", Coordinate: []float64{500, 400}, ScrollDirection: "down", ScrollAmount: new(2)}
		page := client.Action{Action: "key", Text: "Next"}
		getsOn(s, wheel, page, page, client.Action{Action: "key", Text: "Prior"}, wheel)
		s.until("scrolling", func(now activity.Summary) bool {
			getsOn(s, wheel)
			return now.Scrolling && now.Content.Scroll > 0.5 && now.Content.Motion < 0.2
		})
	})
	s.play("a counter", "/scene.html?counter", func(s *testbed) {
		s.settle()
		add := s.click("counter")
		getsOn(s, add, add, add, add, add, add, add)
	})
	s.play("a cycle", "/scene.html?toggle", func(s *testbed) {
		s.until("a cycle", func(now activity.Summary) bool {
			s.step(s.click("toggle"))
			return now.StuckReason == activity.Cycle && now.Content.Text > 0.5
		})
	})
}
