// Command faults puts a relay through long load, crashes, a failing screen, a failing disk, ten times the usual
// size and input past its limits. It starts all that it loads, on loopback, and prints a Markdown table.
package main

import (
	"fmt"
	"image"
	"log"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"github.com/spf13/pflag"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// A trial is a part that can be run alone.
type trial struct {
	name, about string
	run         func(*run)
}

var trials = []trial{
	{"kills", "kill -9 of the relay during hand-offs", kills},
	{"screen", "Xvnc frozen, resized and killed under load", failingScreen},
	{"disk", "a full and a read-only state directory", failingDisk},
	{"drain", "SIGTERM while a human holds control", drain},
	{"limits", "input past each limit, under a memory cap", limits},
	{"starved", "many viewers of a relay that gets a tenth of the time", starved},
	{"scale", "time and memory at ten times the usual size", scale},
	{"soak", "long load with reconnects and take-overs", soak},
}

// A plan says how large the trials are.
type plan struct {
	soak                     time.Duration
	viewers, connects, kills int
	screen, largeScreen      image.Point
	screens, crowd           int // the most that one relay serves
	changes                  int // that are timed at each size
	changeEvery              time.Duration
}

var (
	full = plan{
		soak: 20 * time.Minute, viewers: 200, connects: 5000, kills: 200,
		screen: image.Pt(1440, 900), largeScreen: image.Pt(3840, 2160), screens: 50, crowd: 2000, changes: 16, changeEvery: 800 * time.Millisecond,
	}
	short = plan{
		soak: 4 * time.Second, viewers: 8, connects: 40, kills: 12,
		screen: image.Pt(400, 300), largeScreen: image.Pt(640, 480), screens: 2, crowd: 20, changes: 1,
	}
)

// A run is one trial under way. Whatever it starts ends with it.
type run struct {
	rig.TB
	plan
	seed   uint64
	report func(finding)
}

// random returns one of the run's independent streams of numbers.
func (r *run) random(stream int) *rand.Rand { return rand.New(rand.NewPCG(r.seed, uint64(stream))) }

func main() {
	log.SetFlags(0)
	brief := pflag.Bool("short", false, "run the small form that the tests run")
	seed := pflag.Uint64("seed", 1, "`N` decides what is drawn, and when faults strike")
	duration := pflag.Duration("soak", 0, "soak for this `TIME` instead of 20 minutes, at the same rate of connects")
	pflag.Usage = usage
	pflag.Parse()
	chosen := full
	if *brief {
		chosen = short
	}
	if *duration != 0 {
		chosen.connects, chosen.soak = int(float64(chosen.connects)*duration.Seconds()/chosen.soak.Seconds()), *duration
	}
	if chosen.soak < short.soak {
		refuse("--soak must be at least %v", short.soak)
	}
	for _, name := range pflag.Args() {
		if !slices.ContainsFunc(trials, func(t trial) bool { return t.name == name }) {
			refuse("no trial is named %q", name)
		}
	}
	if !runAll(chosen, *seed, pflag.Args()) {
		os.Exit(1)
	}
}

func runAll(p plan, seed uint64, names []string) (met bool) {
	met = true
	fmt.Print(tableHeader)
	for _, t := range trials {
		if len(names) == 0 || slices.Contains(names, t.name) {
			scope := rig.ConsoleScope()
			t.run(&run{TB: scope, plan: p, seed: seed, report: func(f finding) {
				fmt.Println(f)
				met = met && (f.met || f.sized && p == short)
			}})
			scope.Close()
		}
	}
	return met
}

func refuse(format string, args ...any) {
	log.Printf(format, args...)
	usage()
	os.Exit(2)
}

func usage() {
	log.Printf("Usage: go run ./bench/faults [flags] [TRIAL]...\n\n%s\nTrials:", pflag.CommandLine.FlagUsages())
	for _, t := range trials {
		log.Printf("  %-8s %s", t.name, t.about)
	}
}
