package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
	"github.com/screenrelay/screenrelay/internal/rig/link"
	"github.com/screenrelay/screenrelay/internal/rig/workload"
)

const tabSeenBefore = "tab seen before"

// gestures are the browsing's actions, as a person makes them in a viewer.
var gestures = map[string]string{
	"wheel down":  `probe.wheel()`,
	"page down":   `probe.press("PageDown")`,
	"page up":     `probe.press("PageUp")`,
	"next tab":    `probe.press("Control", "Tab")`,
	tabSeenBefore: `probe.press("Control", "Tab")`,
}

// browsed is the browsing as one client saw it.
type browsed struct {
	client
	waits    []time.Duration // for each action
	sent     link.Counts
	tabBytes int64 // the most that was sent in the period of the tab seen before
	idle     int64 // the least that was sent in such a period with no action
	dimmed   int
}

func (b browsed) mean() (sum time.Duration) {
	for _, wait := range b.waits {
		sum += wait
	}
	return sum / time.Duration(max(len(b.waits), 1))
}

// browse gives each pass a new viewer, whose caches are empty.
func (b *bench) browse(xvnc *rig.Xvnc, script workload.Script, c client, profile link.Profile) browsed {
	result := browsed{client: c}
	for pass := range b.passes {
		r := b.newRemote(xvnc, c, profile, b.seed+uint64(pass))
		if c.transport != "" { // only the built-in viewer has heartbeats
			time.Sleep(script[0].Period)
			if idle := int64(r.link.Down.Take().Bytes); pass == 0 || idle < result.idle {
				result.idle = idle
			}
		}
		for i, action := range script {
			if i == len(script)/2 {
				r.link.StepDown()
			}
			before := r.link.Down.Take()
			wait, sent := r.act(action)
			b.logf("%s, %s: %s took %v and %d bytes", profile.Name, c.name, action.Name, wait.Round(time.Millisecond), sent.Bytes)
			result.waits, result.sent = append(result.waits, wait), result.sent.Plus(before).Plus(sent)
			if action.Name == tabSeenBefore {
				result.tabBytes = max(result.tabBytes, int64(sent.Bytes))
			}
		}
		result.dimmed += r.dimmed()
		r.Close()
		rewind(xvnc)
	}
	return result
}

// act returns how long the action took to give a readable result, and what was sent in its period or until then.
func (r *remote) act(action workload.Action) (time.Duration, link.Counts) {
	screen := r.xvnc.Bounds()
	r.watch(screen)
	judgeAt := time.Now().Add(action.Period)
	began := browser.Eval[float64](r.tab, gestures[action.Name])
	time.Sleep(time.Until(judgeAt))
	sent := r.link.Down.Take()
	r.learnTruth()
	wait := pageTime(r.readableSince(screen) - began)
	if wait <= 0 {
		r.Fatalf("%q changed nothing on the screen", action.Name)
	}
	if wait > action.Period {
		sent = sent.Plus(r.link.Down.Take())
	}
	return wait, sent
}

// rewind scrolls both tabs back to the top.
func rewind(xvnc *rig.Xvnc) {
	xvnc.Run("xdotool", "key", "--delay", "400", "Home", "ctrl+Tab", "Home", "ctrl+Tab")
	xvnc.WaitStill()
}

func readableOverLinks(b *bench) (rows []row) {
	xvnc, script := startDesktop(b, workload.Browsing)
	for _, profile := range b.links {
		var all []browsed
		var baseline, floor browsed
		for _, c := range b.chosen() {
			result := b.browse(xvnc, script, c, profile)
			switch all = append(all, result); c {
			case baselineClient:
				baseline = result
			case floorClient:
				floor = result
				rows = append(rows, row{measure: "Action to readable result, " + profile.Name + " link, the floor", baseline: wholeMilliseconds(floor.mean())})
			default:
				rows = append(rows, readableRows(profile, baseline, floor, result)...)
			}
		}
		if b.charts != "" {
			saveChart(b, filepath.Join(b.charts, profile.Name+"-link.svg"), profile, all)
		}
	}
	return rows
}

func readableRows(profile link.Profile, baseline, floor, got browsed) []row {
	mean := compare(fmt.Sprintf("Action to readable result, %s link, %s", profile.Name, got.label), baseline.mean(), got.mean(), wholeMilliseconds)
	times := got.mean().Seconds() / floor.mean().Seconds()
	near := row{measure: "… times the floor", relay: fmt.Sprintf("%.2f", times)}
	tab := compare("… bytes of IP for the tab seen before", baseline.tabBytes, got.tabBytes-got.idle, size)
	if profile == link.Poor {
		sooner := 2.0
		if got.transport != "" {
			sooner, near, tab = 2.5, near.aim("1.25", times <= 1.25), tab.aim("under 5 kB", got.tabBytes-got.idle < 5*kB)
		}
		if baseline.waits != nil {
			mean = mean.aim(fmt.Sprintf("%vx less", sooner), sooner*got.mean().Seconds() <= baseline.mean().Seconds())
		}
	}
	rows := []row{mean, compare("… the slowest action", slices.Max(append(baseline.waits, 0)), slices.Max(got.waits), wholeMilliseconds)}
	if floor.waits != nil {
		rows = append(rows, near)
	}
	if rows = append(rows, tab); got.idle > 0 {
		rows = append(rows, row{measure: "… and for heartbeats meanwhile, as when idle", relay: size(got.idle)})
	}
	return slices.Concat(rows, []row{droppedRow(baseline.sent, got.sent)}, dimmedRows(got.client, got.dimmed))
}

func bytesOnTheWire(b *bench) (rows []row) {
	xvnc, script := startDesktop(b, workload.Browsing)
	var baseline int64
	for _, c := range b.chosen() {
		if c == floorClient {
			continue
		}
		bytes := int64(b.browse(xvnc, script, c, flawless).sent.Bytes / b.passes)
		r := compare("Bytes of IP for the browsing on a flawless link, "+c.label, baseline, bytes, size)
		switch {
		case c == baselineClient:
			baseline = bytes
		case c.transport != "" && baseline > 0:
			rows = append(rows, r.aim("15x less", 15*bytes <= baseline))
		default:
			rows = append(rows, r)
		}
	}
	return rows
}
