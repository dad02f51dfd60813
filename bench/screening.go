package main

import (
	"image"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/bench/internal/reel"
	"github.com/screenrelay/screenrelay/internal/rig/glass"
	"github.com/screenrelay/screenrelay/internal/rig/link"
	"github.com/screenrelay/screenrelay/internal/rig/workload"
)

// A showing is a frame's appearance on the remote screen.
type showing struct {
	frame int
	at    time.Time
}

// screening is a film as one client saw it, over all passes.
type screening struct {
	took, cpu, freeze time.Duration
	ages              []time.Duration // of each frame, when it first reached the glass
	rests             []time.Duration // from the end of each pass to an exact picture
	sent              link.Counts
	dimmed            int

	// Of every picture on the glass:
	pictures, whole, exactBeside, exactOver int
	errors                                  float64
}

func (s screening) rate() float64 { return float64(len(s.ages)) / s.took.Seconds() }

func (s screening) psnr() float64 { return reel.PSNR(s.errors / float64(s.pictures)) }

func (s screening) age(p int) time.Duration {
	if len(s.ages) == 0 {
		return s.took
	}
	return percentile(s.ages, p)
}

// judge adds a pass's shots, of a screen at a place on the glass, to the result. Only a frame that
// is newer than all before it counts towards the rate, and ends a freeze.
func (b *bench) judge(c *cinema, played []showing, shots []glass.Shot, place image.Rectangle, ended time.Time, result *screening) {
	truth := c.xvnc.Screenshot()
	began := shots[0].At
	newest, advanced := -1, began
	for i, shot := range shots {
		var candidates []int // newest first
		for _, s := range slices.Backward(played) {
			if s.at.Before(shot.At) {
				candidates = append(candidates, s.frame)
			}
		}
		match := c.reel.Match(shot.Image(workload.FilmArea.Add(place.Min)), candidates)
		shown := len(candidates) - 1 - slices.Index(candidates, match.Frame)
		age := shot.At.Sub(played[shown].at)
		if shown > newest && i > 0 {
			result.ages, result.freeze = append(result.ages, age), max(result.freeze, shot.At.Sub(advanced))
			advanced = shot.At
		}
		newest = max(newest, shown)

		inexact := func(part image.Rectangle) bool {
			return !shot.Exact(part.Add(place.Min), truth.SubImage(part).(*image.RGBA))
		}
		result.pictures++
		result.errors += match.Error
		result.whole += oneIf(match.Whole)
		result.exactBeside += oneIf(!slices.ContainsFunc(around(truth.Rect, workload.FilmArea), inexact))
		result.exactOver += oneIf(!inexact(workload.CaptionArea))
		b.logf("%5d ms: frame %d, %s old, %.1f dB, whole: %v", shot.At.Sub(began).Milliseconds(), match.Frame, wholeMilliseconds(age), reel.PSNR(match.Error), match.Whole)
	}
	result.took, result.freeze = result.took+ended.Sub(began), max(result.freeze, ended.Sub(advanced))
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// around returns the four parts of a rectangle that surround a hole.
func around(r, hole image.Rectangle) []image.Rectangle {
	return []image.Rectangle{
		image.Rect(r.Min.X, r.Min.Y, r.Max.X, hole.Min.Y), image.Rect(r.Min.X, hole.Max.Y, r.Max.X, r.Max.Y),
		image.Rect(r.Min.X, hole.Min.Y, hole.Min.X, hole.Max.Y), image.Rect(hole.Max.X, hole.Min.Y, r.Max.X, hole.Max.Y),
	}
}
