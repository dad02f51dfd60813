package e2e

import (
	"image"
	"strings"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestFramesShowWhatWasRecordedAndNothingElse(t *testing.T) {
	t.Parallel()
	x := rig.StartXvnc(t, rig.XvncOptions{Size: image.Pt(320, 240)})
	x.HideCursor()
	relay := rig.StartRelay(t, "--record", "--screen", "desk="+x.Source())
	desk := relay.Client(relay.Token("control")).Screen("desk")
	pictureAt := func(at time.Time, want *image.RGBA) error {
		frame, err := desk.Frame(t.Context(), at)
		if err != nil {
			return err
		}
		return rig.Compare(want, rig.DecodePNG(t, frame.PNG))
	}
	shown := map[time.Time]*image.RGBA{}
	show := func(colour uint32) {
		x.Fill(image.Rect(20, 30, 200, 150), colour)
		want, at := x.Screenshot(), time.Time{}
		rig.Retry(t, "the present to be recorded", func() error { at = time.Now(); return pictureAt(at, want) })
		shown[at] = want
	}
	refusedFor := func(at time.Time, why string) bool {
		_, err := desk.Frame(t.Context(), at)
		return rig.Refusal(err).Code == "not_recorded" && strings.Contains(err.Error(), why)
	}
	refused := map[time.Time]string{time.Now().Add(time.Hour): "future", time.Now().Add(-time.Hour): "gap"}

	show(0x336699)
	_, err := desk.TakeOver(t.Context(), client.Takeover{})
	rig.Check(t, err)
	refused[time.Now()] = "takeover"
	x.Fill(x.Bounds(), 0xFF0000)
	_, err = desk.HandBack(t.Context(), client.Handback{})
	rig.Check(t, err)
	show(0x996633)
	x.Pause()
	var frozen time.Time
	rig.Eventually(t, "a stale spell", func() bool { frozen = time.Now(); return refusedFor(frozen, "stale") })
	refused[frozen] = "stale"
	x.Resume()
	show(0x339966)

	relay.Stop()
	x.Stop()
	relay = rig.StartRelayIn(t, relay.StateDir, "--screen", "desk="+x.Source()) // with no screen, and not recording
	desk = relay.Client(relay.Token("watch")).Screen("desk")
	for at, want := range shown {
		rig.Check(t, pictureAt(at, want))
	}
	for at, why := range refused {
		if !refusedFor(at, why) {
			t.Errorf("%v is not refused as a %s", at, why)
		}
	}
	line, err := desk.Timeline(t.Context(), client.TimelineQuery{})
	rig.Check(t, err)
	if line.Recording || len(line.Takeovers) != 1 || len(line.Recorded) < 3 {
		t.Errorf("the timeline is %+v", line)
	}
	for _, span := range line.Recorded {
		for _, at := range []client.Time{span.Start, span.End} {
			_, err := desk.Frame(t.Context(), at.Time)
			rig.Check(t, err)
		}
	}
}
