package main

import (
	"context"
	"fmt"
	"image"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
	"github.com/screenrelay/screenrelay/internal/rig/link"
	"github.com/screenrelay/screenrelay/internal/rig/workload"
)

const keyPeriod = 100 * time.Millisecond

var (
	letters = strings.Repeat("sphinxofblackquartzjudgemyvowb", 4)
	// cell is the first character of a terminal in X's font "fixed".
	cell = image.Rect(0, 0, 6, 13)
)

// echoed is typing as one client saw it.
type echoed struct {
	waits  []time.Duration
	sent   link.Counts
	took   time.Duration
	dimmed int
	lost   int // letters that a dimmed viewer refused; the rest then land in the wrong cells
}

// A scene is what the screen does while someone types.
type scene struct {
	name      string
	motion    workload.Script // nil for a still screen
	area      image.Rectangle // that moves
	allowance time.Duration   // for the echo, beyond the round trip
	setting   setting
}

func keyEcho(moving bool) func(*bench) []row {
	return func(b *bench) []row {
		xvnc, motion := startDesktop(b, workload.Motion)
		if moving {
			return b.echoes(xvnc, scene{name: "beside full motion", motion: motion, area: workload.MotionArea, allowance: 150 * time.Millisecond})
		}
		return b.echoes(xvnc, scene{name: "still screen", area: workload.MotionArea, allowance: 50 * time.Millisecond})
	}
}

func (b *bench) echoes(xvnc *rig.Xvnc, s scene) (rows []row) {
	xvnc.Start("xterm", "-T", "echo", "-geometry", "200x1+0+0", "-fn", "fixed", "-b", "0", "-bw", "0", "-e", "cat")
	xvnc.Run("xdotool", "windowfocus", xvnc.WaitWindow("echo"))
	clients := b.chosen()
	if s.setting != plain {
		clients = b.chosen(stillsClient)
	}
	for _, profile := range b.links {
		var baseline echoed
		for _, c := range clients {
			if c == floorClient {
				continue
			}
			var got echoed
			for pass := range b.passes {
				b.echo(xvnc, s, c, profile, b.seed+uint64(pass), &got)
			}
			if c == baselineClient {
				baseline = got
			} else {
				rows = append(rows, echoRows(profile, c, s, baseline, got)...)
			}
		}
	}
	return rows
}

// echo types without waiting for the letters, and afterwards finds when each appeared. It adds that to the result.
func (b *bench) echo(xvnc *rig.Xvnc, s scene, c client, profile link.Profile, seed uint64, result *echoed) {
	const runUp, runOut = time.Second, time.Second
	xvnc.Run("xdotool", "key", "Return")
	xvnc.Fill(s.area, 0) // or the first picture would take long to refine
	r := b.newRemoteWith(xvnc, c, profile, seed, s.setting)
	defer r.Close()
	r.watch(image.Rect(0, 0, len(letters)*cell.Dx(), cell.Dy()))

	began, stop := time.Now(), loop(s.motion)
	time.Sleep(runUp)
	defer time.AfterFunc(time.Duration(len(letters)/2)*keyPeriod, r.link.StepDown).Stop()
	typed := browser.Eval[[]float64](r.tab, fmt.Sprintf("probe.type(%q, %d)", letters, keyPeriod.Milliseconds()))
	time.Sleep(runOut)
	dimmed := r.dimmed()
	result.sent, result.took, result.dimmed = result.sent.Plus(r.link.Down.Take()), result.took+time.Since(began), result.dimmed+dimmed
	stop()

	r.learnTruth()
	var waits []time.Duration
	for i, at := range typed {
		waits = append(waits, pageTime(r.readableSince(cell.Add(image.Pt(i*cell.Dx(), 0)))-at).Round(time.Millisecond))
	}
	b.logf("%s, %s: echoes took %v", profile.Name, c.name, waits)
	result.waits = append(result.waits, waits...)
	if typed := slices.IndexFunc(waits, func(wait time.Duration) bool { return wait <= 0 }); typed >= 0 {
		if dimmed == 0 {
			b.Fatalf("%s typed only %d of %d letters", c.label, typed, len(letters))
		}
		result.lost += len(letters) - typed
	}
}

// loop plays a script over and over until it is stopped.
func loop(script workload.Script) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var player sync.WaitGroup
	player.Go(func() {
		for i, next := 0, time.Now(); len(script) > 0 && ctx.Err() == nil; i++ {
			action := script[i%len(script)]
			action.Do()
			next = next.Add(action.Period)
			time.Sleep(time.Until(next))
		}
	})
	return func() { cancel(); player.Wait() }
}

func echoRows(profile link.Profile, c client, s scene, baseline, got echoed) []row {
	at := func(measure string, p int) row {
		var reference time.Duration
		if baseline.waits != nil {
			reference = percentile(baseline.waits, p)
		}
		return compare(measure, reference, percentile(got.waits, p), wholeMilliseconds)
	}
	rows := []row{at(fmt.Sprintf("Key echo p95, %s, %s link, %s", s.name, profile.Name, c.label), 95), at("… median", 50)}
	if got.lost > 0 {
		rows = []row{{measure: rows[0].measure, relay: fmt.Sprintf("%d letters refused", got.lost)}}
	}
	if limit := profile.RoundTrip + s.allowance; profile == link.Poor && c == webRTCClient {
		rows[0] = rows[0].aim(wholeMilliseconds(limit), got.lost == 0 && percentile(got.waits, 95) <= limit)
	}
	if s.motion != nil {
		rate := func(e echoed) string { return bitRate(e.sent.Bytes, e.took) }
		rows = append(rows, besideIf(baseline.took > 0, "… sent meanwhile", baseline, got, rate), droppedRow(baseline.sent, got.sent))
	}
	return append(rows, dimmedRows(c, got.dimmed)...)
}
