package main

import (
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/glass"
)

const (
	onlyText   = "text"
	withPhotos = "mixed"

	progressEvery = 3 * time.Minute
	frameLimit    = 300 * time.Millisecond
)

// recordingOptions steer the measures of recordings.
type recordingOptions struct {
	length time.Duration
	keep   string
	pages  []string
	x264   []string
}

func recordingFlags() *recordingOptions {
	o := &recordingOptions{pages: []string{onlyText, withPhotos}}
	pflag.DurationVar(&o.length, "length", 3*time.Minute, "how long the measure recording browses")
	pflag.StringVar(&o.keep, "keep", "", "keep its recordings, videos and samples in `DIR`")
	// The defaults are the highest CRFs at which the pages of text are still readable.
	pflag.StringSliceVar(&o.x264, "x264", []string{"veryfast:38", "ultrafast:51"}, "its baselines, each a `PRESET:CRF`; the targets are held against the first")
	subsetFlag(&o.pages, "pages", func(name string) string { return name })
	return o
}

// recordingCost runs a desktop for each kind of pages, side by side. The relay and ffmpeg record each at once.
func recordingCost(b *bench) (rows []row) {
	for _, c := range sideBySide(b, runContest) {
		rows = slices.Concat(rows, c.costRows(), c.pictureRows())
	}
	return rows
}

// A contest is the relay against ffmpeg, on one desktop.
type contest struct {
	*surfing
	grabbers []*grabber
	rates    []float64 // of each grabber, in frames a second

	lasted      time.Duration
	ours        cost
	theirs      []cost
	xvncCPU     time.Duration
	relayMemory int64

	besideRecordings int64 // the bytes of the journal, the index and the lease
}

type cost struct {
	bytes int64
	cpu   time.Duration
}

// runContest counts the CPU of each from the first move on, and all its bytes.
func runContest(s *surfing) *contest {
	c := &contest{surfing: s}
	for _, setting := range c.x264 {
		c.grabbers = append(c.grabbers, startGrabber(c, c.xvnc.Display, c.dir, setting))
	}
	began, relayBefore, xvncBefore := time.Now(), c.relay.CPU(c), c.xvnc.CPU(c)
	var grabbersBefore []time.Duration
	for _, g := range c.grabbers {
		grabbersBefore = append(grabbersBefore, g.CPU(c))
	}
	count := func() {
		c.lasted, c.xvncCPU = time.Since(began), c.xvnc.CPU(c)-xvncBefore
		c.ours, c.theirs = cost{bytesUnder(c.screenDir()), c.relay.CPU(c) - relayBefore}, nil
		for i, g := range c.grabbers {
			c.theirs = append(c.theirs, cost{g.bytes(), g.CPU(c) - grabbersBefore[i]})
		}
	}
	profiled := c.relay.startProfile(c.length)
	c.browse(c.length, func() {
		if time.Since(began) > c.lasted+progressEvery {
			count()
			c.logProgress()
		}
	})
	time.Sleep(calm)
	count()
	c.logProgress()
	c.relayMemory, c.besideRecordings = c.relay.PeakMemory(c), bytesUnder(c.screenDir())-bytesUnder(c.recordingsDir())
	for i, g := range c.grabbers {
		c.rates = append(c.rates, g.finish())
		c.theirs[i].bytes = g.bytes()
	}
	profiled()
	if c.keep != "" {
		if out, err := c.xvnc.Command("cp", "-rT", c.screenDir(), filepath.Join(c.dir, "screen")).CombinedOutput(); err != nil {
			c.Logf("%s: the recordings were not kept: %v: %s", c.name, err, out)
		}
	}
	return c
}

func (c *contest) logProgress() {
	line := fmt.Sprintf("%s after %v, %d moves (%d failed): the relay %s, %s", c.name, c.lasted.Round(time.Second), c.moves, c.failed, size(c.ours.bytes), seconds(c.ours.cpu))
	for i, g := range c.grabbers {
		line += fmt.Sprintf("; %s %s, %s", g.label, size(c.theirs[i].bytes), seconds(c.theirs[i].cpu))
	}
	c.Logf("%s", line)
}

func (c *contest) costRows() []row {
	rows := []row{{
		measure: fmt.Sprintf("Recording %s pages for %v", c.name, c.lasted.Round(time.Second)),
		relay:   fmt.Sprintf("%d moves (%d failed), %d pages", c.moves, c.failed, c.surfer.Pages()),
	}}
	for i, g := range c.grabbers {
		bytes := compare("… bytes on disk, against "+g.label, c.theirs[i].bytes, c.ours.bytes, size)
		cpu := compare("… CPU, against "+g.label, c.theirs[i].cpu, c.ours.cpu, seconds)
		if i == 0 {
			bytes, cpu = bytes.aim("5x less", 5*c.ours.bytes <= c.theirs[i].bytes), cpu.aim("10x less", 10*c.ours.cpu <= c.theirs[i].cpu)
		}
		rows = append(rows, bytes, cpu, row{measure: "… its frames a second", baseline: fmt.Sprintf("%.1f", c.rates[i])})
	}
	return append(rows,
		compare("… of the relay's bytes, those beside the recordings", 0, c.besideRecordings, size),
		compare("… Xvnc's CPU, which serves them all and Chromium", 0, c.xvncCPU, seconds),
		compare("… the relay's peak memory", 0, c.relayMemory, size))
}

// pictureRows holds what each recorded against the samples. A picture that cannot be had counts as wrong.
func (c *contest) pictureRows() (rows []row) {
	exact, readable := 0, make([]int, len(c.grabbers))
	var times []time.Duration
	for _, sample := range c.samples {
		file, err := os.ReadFile(sample.file)
		rig.Check(c, err)
		truth := rig.DecodePNG(c, file)
		file, took, err := frameAt(c.watch, sample.at)
		if err == nil {
			times = append(times, took)
			err = c.judge(sample, "relay", rig.DecodePNG(c, file), func(got *image.RGBA) error { return rig.Compare(truth, got) })
		}
		exact += c.tally(sample, "S/frame", err)
		for i, g := range c.grabbers {
			frame, err := g.frameAt(sample.at.Add(-stillFor / 2))
			if err == nil {
				err = c.judge(sample, filepath.Base(g.file), frame, func(got *image.RGBA) error { return readableAs(truth, got) })
			}
			readable[i] += c.tally(sample, g.label, err)
		}
	}
	share := func(n int) string { return fmt.Sprintf("%d of %d", n, len(c.samples)) }
	for i, g := range c.grabbers {
		rows = append(rows, row{measure: "… moments at rest that are readable in " + g.label, baseline: share(readable[i])})
	}
	rows = append(rows, row{measure: "… moments at rest that `S/frame` gives exactly", relay: share(exact)}.aim("all", exact > 0 && exact == len(c.samples)))
	return append(rows, frameTimeRows(times)...)
}

func readableAs(truth, got *image.RGBA) error {
	if !glass.ShotOf(got).Readable(got.Rect, truth) {
		return errors.New("it is not readable")
	}
	return nil
}

// judge saves a picture that fails the test beside its sample.
func (c *contest) judge(s sample, source string, got *image.RGBA, test func(*image.RGBA) error) error {
	err := test(got)
	if err != nil && c.keep != "" {
		rig.SavePNG(c, strings.TrimSuffix(s.file, "png")+source+".png", got)
	}
	return err
}

func (c *contest) tally(s sample, source string, err error) int {
	if err != nil {
		c.Logf("%s, %s, %s: %v", c.name, filepath.Base(s.file), source, err)
		return 0
	}
	return 1
}

func frameTimeRows(times []time.Duration) []row {
	if len(times) == 0 {
		return nil
	}
	return []row{
		compare("… time for `S/frame`, median", 0, percentile(times, 50), wholeMilliseconds),
		compare("… and the slowest", 0, slices.Max(times), wholeMilliseconds).aim("under 300 ms", slices.Max(times) < frameLimit),
	}
}
