package compat_test

import (
	"image"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/codec/fbs"
	"github.com/screenrelay/screenrelay/internal/rig"
)

// The archive's file has a photo, scrolling text, a takeover and a change of size.
func TestAnyMomentOfTheArchiveIsAPicture(t *testing.T) {
	forEachRelease(t, func(r release) {
		film := r.serve("film").Client(r.token("watch")).Screen("film")
		files, err := film.Recordings(r.Context())
		rig.Check(r, err)
		file, before := files[0], r.read("state/screens/film/recordings/"+files[0].Name)
		line, err := film.Timeline(r.Context(), client.TimelineQuery{Until: file.End.Time})
		rig.Check(r, err)
		if len(line.Takeovers) != 1 || len(line.Recorded) != 2 {
			r.Fatalf("want a takeover between two recorded spans, got %v and %v", line.Takeovers, line.Recorded)
		}
		refused := func(at time.Time, why string) {
			r.Helper()
			if _, err := film.Frame(r.Context(), at); rig.Refusal(err).Code != "not_recorded" || !strings.Contains(err.Error(), why) {
				r.Errorf("at %v: got %v, want not_recorded for a %s", at, err, why)
			}
		}
		refused(file.Start.Add(-time.Millisecond), "gap")
		refused(file.End.Add(time.Millisecond), "gap")

		takeover, sizes, curtains := line.Takeovers[0], map[image.Point]bool{}, []time.Time{}
		for at, want := range picturesOf(r, before, file.Start.Time) {
			if !at.Before(takeover.Start.Time) && !at.After(takeover.End.Time) {
				refused(at, "takeover")
				curtains = append(curtains, at)
				continue
			}
			got, err := film.Frame(r.Context(), at)
			rig.Check(r, err)
			rig.SamePicture(r, want, rig.DecodePNG(r, got.PNG))
			if sizes[want.Rect.Size()] = true; !got.ShownSince.Equal(at) {
				r.Errorf("the picture of %v is said to be shown since %v", at, got.ShownSince)
			}
		}
		if len(sizes) != 2 || len(curtains) != 1 || r.read("state/screens/film/recordings/"+file.Name) != before {
			r.Fatalf("saw the sizes %v and curtains at %v, or the file has changed", sizes, curtains)
		}
		// As when only the recording was copied here.
		rig.Check(r, os.Remove(r.path("state/screens/film/audit.jsonl")))
		refused(curtains[0], "")
	})
}

// picturesOf plays a recording from its start, and returns each new picture by its time.
func picturesOf(r release, recording string, start time.Time) map[time.Time]*image.RGBA {
	player, err := fbs.NewPlayer(strings.NewReader(recording))
	rig.Check(r, err)
	pictures := map[time.Time]*image.RGBA{}
	for step, err := player.Next(); err == nil; step, err = player.Next() {
		if !step.Changed.Empty() {
			pictures[start.Add(step.At)] = player.Picture().Image()
		}
	}
	return pictures
}
