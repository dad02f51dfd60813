package main

import (
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
	"github.com/screenrelay/screenrelay/internal/rig/glass"
	"github.com/screenrelay/screenrelay/internal/rig/link"
	"github.com/screenrelay/screenrelay/internal/rig/workload"
)

// shopped is the shop as one client saw it. Bytes are for a pass, on average.
type shopped struct {
	waits                    []time.Duration // for each action; none on a phone
	rests                    []time.Duration // from each pass's last action to an exact picture
	untilReadable, meanwhile int64
	all                      int64 // with what follows the last action's period
	dimmed                   int
}

// A step is an action made in a viewer, and the screen that came of it.
type step struct {
	name         string
	began, ended time.Time
	truth        *image.RGBA
}

func photosOverLinks(b *bench) (rows []row) {
	xvnc, script := startDesktop(b, workload.Shop)
	for _, profile := range b.links {
		var baseline shopped
		for _, c := range b.chosen(stillsClient, phoneClient) {
			var got shopped
			for pass := range b.passes {
				b.shop(xvnc, script, c, profile, pass, &got)
				rewind(xvnc)
			}
			switch c {
			case baselineClient:
				baseline = got
			case floorClient:
				rows = append(rows, row{measure: "Action to readable photos, " + profile.Name + " link, the floor", baseline: wholeMilliseconds(mean(got.waits))})
			default:
				rows = append(rows, photoRows(profile, c, baseline, got)...)
			}
		}
	}
	return rows
}

// shop goes through the script with a new viewer, and adds what it saw to the result.
func (b *bench) shop(xvnc *rig.Xvnc, script workload.Script, c client, profile link.Profile, pass int, result *shopped) {
	s := onGlass
	if c == phoneClient {
		s = overTLS
	}
	r := b.newRemoteWith(xvnc, c, profile, b.seed+uint64(pass), s)
	defer r.Close()
	var recording *glass.Recording
	if s == onGlass {
		r.glass.Reserve(400 * MB)
		recording = r.glass.Record(r.place)
	}
	defer r.startProfile(script.Duration())()
	var steps []step
	for i, action := range script {
		if i == len(script)/2 {
			r.link.StepDown()
		}
		steps = append(steps, r.step(action))
	}
	first, last := steps[0], steps[len(steps)-1]
	var shots []glass.Shot
	if s == onGlass {
		shots = recording.Stop()
		result.rests = append(result.rests, r.exactAfter(last, shots))
	}
	sent := r.rest()
	bytes := func(from, to time.Time) int64 { return int64(sent.BytesBetween(from, to) / b.passes) }
	result.meanwhile += bytes(first.began, last.ended)
	result.all += bytes(first.began, time.Now())
	result.dimmed += r.dimmed()

	for i, step := range steps {
		if s != onGlass {
			b.logf("%s, %s: %s took %d bytes", profile.Name, c.name, step.name, sent.BytesBetween(step.began, step.ended))
			continue
		}
		seen := slices.DeleteFunc(slices.Clone(shots), func(shot glass.Shot) bool { return shot.At.After(step.ended) })
		since, _ := glass.Since(seen, func(shot glass.Shot) bool { return shot.Readable(r.place, step.truth) })
		wait := since.Sub(step.began)
		if wait <= 0 {
			b.Fatalf("%q changed nothing on the screen", step.name)
		}
		result.waits, result.untilReadable = append(result.waits, wait), result.untilReadable+bytes(step.began, since)
		b.logf("%s, %s: %s took %s and %d bytes until readable, %d in its period", profile.Name, c.name, step.name,
			wholeMilliseconds(wait), sent.BytesBetween(step.began, since), sent.BytesBetween(step.began, step.ended))
		readable := slices.IndexFunc(seen, func(shot glass.Shot) bool { return shot.At.Equal(since) })
		b.saveShot(fmt.Sprintf("photos-%s-%s-%d-%d", profile.Name, c.name, pass, i), seen[readable], r.place)
	}
}

// step lasts for the action's period, or until its result is readable on the glass if that is later.
func (r *remote) step(action workload.Action) step {
	began := browser.Eval[float64](r.tab, fmt.Sprintf("Promise.resolve(%s).then((at) => Date.now() - (performance.now() - at))", gestures[action.Name]))
	s := step{name: action.Name, began: time.Unix(0, 0).Add(pageTime(began))}
	time.Sleep(time.Until(s.began.Add(action.Period)))
	if r.glass != nil {
		s.truth = r.xvnc.Screenshot()
		r.waitReadable(s.truth)
	}
	s.ended = time.Now()
	return s
}

// exactAfter returns the time from an action to an exact picture, which the shots so far may already hold.
func (r *remote) exactAfter(s step, shots []glass.Shot) time.Duration {
	if since, ok := glass.Since(shots, func(shot glass.Shot) bool { return shot.Exact(r.place, s.truth) }); ok {
		return since.Sub(s.began)
	}
	return r.untilExact(s.began)
}

func photoRows(profile link.Profile, c client, baseline, got shopped) []row {
	bytes := []row{
		compare("… bytes of IP during the six actions", baseline.meanwhile, got.meanwhile, size),
		compare("… and with all refinement", baseline.all, got.all, size),
	}
	if c == phoneClient {
		bytes[0].measure = fmt.Sprintf("Photos, %s link, %s: bytes of IP during the six actions", profile.Name, c.label)
		return bytes
	}
	var reference time.Duration
	if baseline.waits != nil {
		reference = mean(baseline.waits)
	}
	wait := compare(fmt.Sprintf("Action to readable photos, %s link, %s", profile.Name, c.label), reference, mean(got.waits), wholeMilliseconds)
	if profile == link.Poor && c.transport != "" && reference > 0 {
		wait = wait.aim("3.5x less", 7*mean(got.waits) <= 2*reference)
	}
	return slices.Concat([]row{
		wait,
		compare("… the slowest action", slices.Max(append(baseline.waits, 0)), slices.Max(got.waits), wholeMilliseconds),
		compare("… bytes of IP until readable", baseline.untilReadable, got.untilReadable, size),
	}, bytes, []row{restRow("… from the last action to an exact picture", baseline.rests, got.rests)}, dimmedRows(c, got.dimmed))
}
