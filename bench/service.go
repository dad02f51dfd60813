package main

import (
	"fmt"
	"image"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/screenrelay/screenrelay/internal/rig"
)

const (
	serviceStarts = 5
	serviceCrowd  = 20
	// settleFor lets a desktop finish what it does after it is ready.
	settleFor = 5 * time.Second
)

var defaultGeometry = image.Pt(1440, 900)

// screensAsAService creates screens over HTTP, in a network that leads nowhere.
func screensAsAService(b *bench) (rows []row) {
	network := rig.NewNetwork(b)
	for _, kind := range []screenKind{
		{"a first capture", false, 1500 * time.Millisecond},
		{"a capture with the browser ready", true, 3 * time.Second},
	} {
		byHand := repeatStart(b, func(tb rig.TB) started { return kind.startByHand(tb, network) })
		network.Do(func() { rows = slices.Concat(rows, kind.alone(b, byHand), kind.atOnce(b)) })
	}
	return rows
}

type screenKind struct {
	goal    string
	browser bool
	limit   time.Duration
}

func (k screenKind) alone(tb rig.TB, byHand starts) []row {
	p := startProvider(tb)
	defer p.Close()
	var deletes []time.Duration
	from := func(template string) func(rig.TB) started {
		return func(tb rig.TB) started {
			before := descendantsFootprint(tb)
			took, err := p.create("one", template, k.browser)
			rig.Check(tb, err)
			tb.Cleanup(func() { deletes = append(deletes, p.delete("one")) })
			return started{took, func() footprint { return descendantsFootprint(tb).since(before) }}
		}
	}
	isolated := repeatStart(p, from("default"))
	deleted := percentile(deletes, 50)
	open := repeatStart(p, from("open"))
	slowest := percentile(isolated.times, 100)
	return []row{
		compare(fmt.Sprintf("From the request to %s, slowest of %d", k.goal, serviceStarts), percentile(byHand.times, 100), slowest, seconds).
			aim("under "+seconds(k.limit), slowest < k.limit),
		compare("… median", percentile(byHand.times, 50), percentile(isolated.times, 50), seconds),
		compare("… median with `isolate: false`", percentile(byHand.times, 50), percentile(open.times, 50), seconds),
		compare("… CPU until it is idle", byHand.idle.cpu, isolated.idle.cpu, seconds),
		compare("… its memory when idle", byHand.idle.memory, isolated.idle.memory, size),
		compare("… with `isolate: false`", byHand.idle.memory, open.idle.memory, size),
		compare("… deleting it, median", 0, deleted, seconds),
	}
}

func (k screenKind) atOnce(tb rig.TB) []row {
	const watchFor = 10 * time.Second
	p := startProvider(tb)
	defer p.Close()
	before := descendantsFootprint(tb)
	times := make([]time.Duration, serviceCrowd)
	var requests errgroup.Group
	for i := range times {
		requests.Go(func() (err error) {
			times[i], err = p.create(fmt.Sprint("customer-", i), "default", k.browser)
			return err
		})
	}
	rig.Check(tb, requests.Wait())
	time.Sleep(settleFor)
	settled := descendantsFootprint(tb)
	time.Sleep(watchFor)
	idle := descendantsFootprint(tb)
	return []row{
		compare(fmt.Sprintf("… %d at once: the first", serviceCrowd), 0, percentile(times, 0), seconds),
		compare("… the median", 0, percentile(times, 50), seconds),
		compare("… the last", 0, percentile(times, 100), seconds),
		compare("… memory for each when idle", 0, idle.since(before).memory/serviceCrowd, size),
		{measure: "… CPU of them all when idle", relay: cores(idle.since(settled).cpu, watchFor)},
	}
}

// startByHand is the baseline: a bare Xvnc, and a Chromium with no more flags than it needs there.
func (k screenKind) startByHand(tb rig.TB, network *rig.Network) started {
	before, began := descendantsFootprint(tb), time.Now()
	x := rig.StartXvnc(tb, rig.XvncOptions{Size: defaultGeometry})
	if k.browser {
		network.Do(func() {
			x.Start("chromium", "--user-data-dir="+rig.Dir(tb), "--no-first-run", "--no-sandbox", "--test-type", "--disable-gpu", "--password-store=basic",
				"--window-position=0,0", fmt.Sprintf("--window-size=%d,%d", defaultGeometry.X, defaultGeometry.Y))
		})
	}
	rig.Eventually(tb, "the picture", func() bool { return showsTabs(x.Screenshot()) || !k.browser })
	return started{time.Since(began), func() footprint { return descendantsFootprint(tb).since(before) }}
}

// showsTabs reports whether a browser that fills the screen has drawn the title of its first tab.
func showsTabs(screen *image.RGBA) bool { return varies(screen, 20, 50, 120) }

func showsDock(screen *image.RGBA) bool { return varies(screen, screen.Rect.Max.Y-22, 0, 44) }

func varies(picture *image.RGBA, y, left, right int) bool {
	for x := left; x < right; x++ {
		if picture.RGBAAt(x, y) != picture.RGBAAt(left, y) {
			return true
		}
	}
	return false
}

// started is a screen that has given its first picture.
type started struct {
	took      time.Duration
	footprint func() footprint
}

type starts struct {
	times []time.Duration
	idle  footprint // of the last
}

// repeatStart starts screens one after another, and ends each before the next.
func repeatStart(tb rig.TB, start func(rig.TB) started) (all starts) {
	for i := range serviceStarts {
		scope := rig.NewScope(tb)
		one := start(scope)
		if all.times = append(all.times, one.took); i == serviceStarts-1 {
			time.Sleep(settleFor)
			all.idle = one.footprint()
		}
		scope.Close()
	}
	return all
}
