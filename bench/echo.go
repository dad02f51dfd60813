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

func keyEcho(moving bool) func(*bench) []row {
	return func(b *bench) (rows []row) {
		xvnc, motion := startDesktop(b, workload.Motion)
		if !moving {
			motion = nil
		}
		xvnc.Start("xterm", "-T", "echo", "-geometry", "200x1+0+0", "-fn", "fixed", "-b", "0", "-bw", "0", "-e", "cat")
		xvnc.Run("xdotool", "windowfocus", xvnc.WaitWindow("echo"))
		for _, profile := range b.links {
			var baseline echoed
			for _, c := range b.clients {
				if c == baselineClient {
					baseline = b.echo(xvnc, motion, c, profile)
				} else if c != floorClient {
					rows = append(rows, echoRows(profile, c, moving, baseline, b.echo(xvnc, motion, c, profile))...)
				}
			}
		}
		return rows
	}
}

// echo types without waiting for the letters, and afterwards finds when each appeared.
func (b *bench) echo(xvnc *rig.Xvnc, motion workload.Script, c client, profile link.Profile) (result echoed) {
	const runUp, runOut = time.Second, time.Second
	xvnc.Run("xdotool", "key", "Return")
	xvnc.Fill(workload.MotionArea, 0) // or the first picture would take long to refine
	r := b.newRemote(xvnc, c, profile, b.seed)
	defer r.Close()
	r.watch(image.Rect(0, 0, len(letters)*cell.Dx(), cell.Dy()))

	began, stop := time.Now(), loop(motion)
	time.Sleep(runUp)
	defer time.AfterFunc(time.Duration(len(letters)/2)*keyPeriod, r.link.StepDown).Stop()
	typed := browser.Eval[[]float64](r.tab, fmt.Sprintf("probe.type(%q, %d)", letters, keyPeriod.Milliseconds()))
	time.Sleep(runOut)
	result.sent, result.took, result.dimmed = r.link.Down.Take(), time.Since(began), r.dimmed()
	stop()

	r.learnTruth()
	for i, at := range typed {
		result.waits = append(result.waits, pageTime(r.readableSince(cell.Add(image.Pt(i*cell.Dx(), 0)), readableShare)-at).Round(time.Millisecond))
	}
	b.logf("%s, %s: echoes took %v", profile.Name, c.name, result.waits)
	if typed := slices.IndexFunc(result.waits, func(wait time.Duration) bool { return wait <= 0 }); typed >= 0 {
		if result.dimmed == 0 {
			b.Fatalf("%s typed only %d of %d letters", c.label, typed, len(letters))
		}
		result.lost = len(letters) - typed
	}
	return result
}

// loop plays a script over and over until it is stopped.
func loop(script workload.Script) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var player sync.WaitGroup
	player.Go(func() {
		for i := 0; len(script) > 0 && ctx.Err() == nil; i++ {
			script[i%len(script):][:1].Play()
		}
	})
	return func() { cancel(); player.Wait() }
}

func echoRows(profile link.Profile, c client, moving bool, baseline, got echoed) []row {
	screen, allowance := "still screen", 50*time.Millisecond
	if moving {
		screen, allowance = "beside full motion", 150*time.Millisecond
	}
	at := func(measure string, p int) row {
		var reference time.Duration
		if baseline.waits != nil {
			reference = percentile(baseline.waits, p)
		}
		return compare(measure, reference, percentile(got.waits, p), wholeMilliseconds)
	}
	rows := []row{at(fmt.Sprintf("Key echo p95, %s, %s link, %s", screen, profile.Name, c.label), 95), at("… median", 50)}
	if got.lost > 0 {
		rows = []row{{measure: rows[0].measure, relay: fmt.Sprintf("%d letters refused", got.lost)}}
	}
	if limit := profile.RoundTrip + allowance; profile == link.Poor && c == webRTCClient {
		rows[0] = rows[0].aim(wholeMilliseconds(limit), got.lost == 0 && percentile(got.waits, 95) <= limit)
	}
	if moving {
		rate := func(e echoed) string {
			if e.took == 0 {
				return ""
			}
			return fmt.Sprintf("%.2f Mbit/s", float64(e.sent.Bytes)/e.took.Seconds()/link.Mbit)
		}
		rows = append(rows, row{measure: "… sent meanwhile", baseline: rate(baseline), relay: rate(got)}, droppedRow(baseline.sent, got.sent))
	}
	return append(rows, dimmedRows(c, got.dimmed)...)
}
