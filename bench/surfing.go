package main

import (
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	api "github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/workload"
)

const (
	// stillFor is how long the screen must not have changed for a sample to be taken.
	stillFor    = 400 * time.Millisecond
	mostSamples = 120
	// leastThought follows a move that took longer than its period, so that the next is chosen from its result.
	leastThought = time.Second
)

// A surfing is a desktop on which a bot browses through the relay, which records it. It has a network of its own.
type surfing struct {
	*bench
	name, dir  string
	xvnc       *rig.Xvnc
	relay      *relay
	surfer     *workload.Surfer
	bot, watch api.Client

	moves, failed int
	samples       []sample
}

// A sample is the X server's own picture, which had been still for a while at that time.
type sample struct {
	at   time.Time
	file string
}

func (b *bench) startSurfing(name string, seed uint64) *surfing {
	s := &surfing{bench: b, name: name, dir: rig.Dir(b), xvnc: rig.StartXvnc(b, rig.XvncOptions{Size: workload.Size})}
	if b.keep != "" {
		s.dir = filepath.Join(b.keep, name)
		rig.Check(b, os.MkdirAll(s.dir, 0o750))
	}
	network, browserProfile, settings := rig.NewNetwork(b), rig.Dir(b), filepath.Join(rig.Dir(b), "settings.yaml")
	// The limit is far above an hour's need, since a deleted file would flatter the result.
	rig.Check(b, os.WriteFile(settings, fmt.Appendf(nil, "record: true\nrecord_limit: 8GB\nscreens: {%s: {source: %q, display: %q, browser_profile: %q}}\n",
		screenName, s.xvnc.Source(), s.xvnc.Name, browserProfile), 0o600))
	rig.Binary(b) // a build may need to download
	network.Do(func() {
		s.surfer = workload.StartSurfer(b, s.xvnc.Display, name == withPhotos, seed, "--user-data-dir="+browserProfile, "--remote-debugging-port=0")
		r := rig.StartRelay(b, "--config", settings, "--pprof")
		s.relay = &relay{Relay: r, tb: b, metricsToken: r.Token("metrics"), network: network}
	})
	if b.profile != "" {
		s.relay.profile = filepath.Join(filepath.Dir(b.profile), "recording-"+name+".prof")
	}
	calls := &http.Client{Transport: &http.Transport{DialContext: network.Dial}, Timeout: rig.Patience}
	s.bot = api.Client{URL: s.relay.URL, Token: s.relay.Token("agent"), HTTP: calls}
	s.watch = api.Client{URL: s.relay.URL, Token: s.relay.Token("watch"), HTTP: calls}
	// The journal gets navigations from the relay's first call to the browser on.
	rig.Retry(b, "the relay to reach the browser", func() error {
		_, err := s.bot.Screen(screenName).BrowserVersion(context.Background())
		return err
	})
	// Xvnc paints the pointer into what it sends until the relay has moved it.
	rig.Retry(b, "the bot's first action", func() error {
		return s.act(api.Actions{{Action: "mouse_move", Coordinate: []float64{900, 500}}})
	})
	return s
}

func (s *surfing) act(actions api.Actions) error {
	_, err := s.bot.Screen(screenName).Act(context.Background(), api.Batch{Actions: actions})
	return err
}

// sideBySide starts a desktop for each kind of pages, and then has them all do their work at once.
func sideBySide[T any](b *bench, work func(*surfing) T) []T {
	var desktops []*surfing
	for i, name := range b.pages {
		desktops = append(desktops, b.startSurfing(name, b.seed+uint64(i)))
	}
	results := make([]T, len(desktops))
	var working sync.WaitGroup
	for i, s := range desktops {
		working.Go(func() { results[i] = work(s) })
	}
	working.Wait()
	return results
}

// browse makes moves for a while, and calls between after each. A move that fails is only counted.
func (s *surfing) browse(length time.Duration, between func()) {
	began := time.Now()
	for time.Since(began) < length {
		move := s.surfer.Next()
		next := time.Now().Add(move.Period)
		s.moves++
		err := s.act(move.Actions)
		s.logf("%s: %s took %s", s.name, move.Name, wholeMilliseconds(move.Period-time.Until(next)))
		if err != nil {
			s.failed++
			s.Logf("%s: %s failed: %v", s.name, move.Name, err)
		}
		next = slices.MaxFunc([]time.Time{next, time.Now().Add(leastThought)}, time.Time.Compare)
		if time.Since(began) > time.Duration(len(s.samples))*max(length/mostSamples, 6*time.Second) {
			time.Sleep(time.Until(next.Add(-stillFor)))
			s.sample()
		}
		time.Sleep(time.Until(next))
		between()
	}
}

// sample keeps the screen's picture, unless it is changing. It looks too often for a caret to blink twice unseen.
func (s *surfing) sample() {
	truth := s.xvnc.Screenshot()
	var at time.Time
	for range 2 {
		time.Sleep(stillFor / 2)
		if at = time.Now(); rig.Compare(truth, s.xvnc.Screenshot()) != nil {
			return
		}
	}
	file := filepath.Join(s.dir, at.UTC().Format("20060102T150405.000Z.png"))
	rig.SavePNG(s, file, truth)
	s.samples = append(s.samples, sample{at, file})
}

func (s *surfing) screenDir() string { return filepath.Join(s.relay.StateDir, "screens", screenName) }

func (s *surfing) recordingsDir() string { return filepath.Join(s.screenDir(), "recordings") }

// bytesUnder adds up the files in a folder and below.
func bytesUnder(dir string) (total int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				total += info.Size()
			}
		}
		return nil
	})
	return total
}

// frameAt returns S/frame's PNG, and how long that took.
func frameAt(watch api.Client, at time.Time) (file []byte, took time.Duration, err error) {
	began := time.Now()
	frame, err := watch.Screen(screenName).Frame(context.Background(), at)
	return frame.PNG, time.Since(began), err
}
