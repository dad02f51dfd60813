package main

import (
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/glass"
)

// never is how long it takes for what did not happen.
const never = time.Duration(math.MaxInt64)

// until waits, for no longer than its patience, for a good picture on the glass. It returns how long after a moment that came.
func (r *remote) until(good func(glass.Shot) bool, from time.Time, patience time.Duration) time.Duration {
	recording := r.glass.Record(r.place)
	defer recording.Stop()
	for deadline := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		if since, ok := glass.Since(recording.Shots(), good); ok {
			return since.Sub(from)
		}
		if time.Now().After(deadline) {
			return never
		}
	}
}

func (r *remote) waitReadable(truth *image.RGBA) {
	if r.until(func(s glass.Shot) bool { return s.Readable(r.place, truth) }, time.Now(), rig.Patience) == never {
		r.Fatalf("the glass was not readable after %v", rig.Patience)
	}
}

// untilExact is for a screen at rest. It does not wait for Xvnc's own clients, since Xvnc refines only to a fine JPEG.
func (r *remote) untilExact(from time.Time) time.Duration {
	truth, patience := r.xvnc.Screenshot(), rig.Patience
	if r.relay == nil {
		patience = 0
	}
	return r.until(func(s glass.Shot) bool { return s.Exact(r.place, truth) }, from, patience)
}

// restRow gives the slowest of the results of untilExact.
func restRow(measure string, baseline, relayed []time.Duration) row {
	slowest := func(rests []time.Duration) string {
		if slices.Max(rests) == never {
			return "never"
		}
		return seconds(slices.Max(rests))
	}
	return besideIf(baseline != nil, measure, baseline, relayed, slowest).aim("exact", slices.Max(relayed) != never)
}

// saveShot keeps a picture of the screen's place on the glass, if --shots asks for that.
func (b *bench) saveShot(name string, shot glass.Shot, place image.Rectangle) {
	if b.shots != "" {
		rig.Check(b, os.MkdirAll(b.shots, 0o750))
		rig.SavePNG(b, filepath.Join(b.shots, name+".png"), shot.Image(place))
	}
}
