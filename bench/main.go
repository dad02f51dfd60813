// Command bench runs real workloads through screenrelay and through its
// baseline, Xvnc behind websockify, and prints the comparison as a Markdown table.
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/workload"
)

// measure is a part of the comparison that can be run alone.
type measure struct {
	name, about string
	run         func(*bench) []row
}

var measures = []measure{
	{"browsing", "bytes and CPU for one viewer of Chromium", oneViewer(workload.Browsing, 5)},
	{"terminal", "bytes and CPU for one viewer of a printing terminal", oneViewer(workload.Terminal, 1)},
	{"typing", "bytes and CPU for one viewer of typing", oneViewer(workload.Typing, 1)},
	{"motion", "frame rate, PSNR, bytes and CPU for full motion", fullMotion},
	{"hundred", "CPU and memory for 100 viewers of Chromium", hundredViewers},
	{"thousand", "CPU and exactness for 1,000 viewers of Chromium", thousandViewers},
	{"encodings", "bytes and CPU for 1 and 20 viewers of Chromium in ZRLE, Hextile and Raw", withoutTight},
	{"servers", "a capture of x11vnc, TightVNC, QEMU and wayvnc just after a change", otherServers},
	{"edges", "an origin's CPU and bytes with 400 viewers behind two edges", twoEdges},
	{"idle", "memory for each further idle viewer", idleViewers},
	{"key", "time from a key to its picture", keyToPicture},
	{"stall", "the delay for others when one viewer stops reading", stalledViewer},
	{"analytics", "the share of analytics in the relay's CPU for Chromium", analyticsCost},
	{"first", "time from following a link to a readable picture over the poor link, on the glass", firstPicture},
	{"help", "times from the bot's call for help to a phone's first key over the poor link, and back", helpLoop},
	{"readable", "time from an action to its readable result over each link, in Chromium", readableOverLinks},
	{"wire", "bytes of the browsing for each client on a flawless link, in Chromium", bytesOnTheWire},
	{"echo", "key echo over each link on a still screen, in Chromium", keyEcho(false)},
	{"busy-echo", "key echo and dropped packets beside full motion, in Chromium", keyEcho(true)},
	{"film", "frame rate, PSNR and age of real footage over each link, on the glass", filmOverLinks},
	{"film-echo", "key echo beside the first kind of footage, in Chromium", filmEcho},
	{"film-crowd", "CPU and memory for the first kind of footage, with crowds on poor links", filmCrowd},
	{"photos", "time from an action to readable photos over each link, on the glass", photosOverLinks},
	{"neighbours", "the delay for a fast viewer beside ten on poor links", poorNeighbours},
	{"peers", "CPU and memory for 100 viewers over WebRTC", hundredPeers},
	{"recording", "bytes on disk and CPU of recording a bot's browsing, against ffmpeg's H.264", recordingCost},
	{"seek", "time and memory for a picture of any moment in eight hours of recording", seeking},
	{"capture", "time for a PNG of the screen, against ImageMagick", captures},
	{"timers", "the relay's latency metrics against a viewer's own clock, on a slow link", latencyMetrics},
	{"pools", "the relay's memory metrics against its heap profile", memoryMetrics},
	{"start", "time from `up` to the first picture of a new desktop", desktopStart},
	{"service", "time, CPU and memory for screens created over HTTP, alone and 20 at once", screensAsAService},
	{"frame-rate", "delay and cost at each frame rate of Xvnc", frameRates},
	{"kernels", "ingest, lossless encoding and allocations, from Go benchmarks", kernels},
}

// bench is what a measure runs in. Whatever it starts ends with the measure.
type bench struct {
	*rig.Scope
	linkOptions
	recordingOptions
	profile   string   // where the relay's CPU profile goes, if anywhere
	xvncFlags []string // for the testbeds made from now on
}

func main() {
	log.SetFlags(0)
	only := pflag.StringSlice("only", nil, "run only these `measures`, separated by commas")
	profiles := pflag.String("profiles", "", "save the relay's CPU profile for each workload played as `DIR`/MEASURE.prof")
	replay := pflag.String("replay", "", "measure one viewer of the recording in `FILE`, and nothing else")
	links, recordings := linkFlags(), recordingFlags()
	pflag.Usage = usage
	pflag.Parse()
	chosen, err := choose(*only, pflag.Args())
	if err != nil {
		log.Print(err)
		usage()
		os.Exit(2)
	}
	if *replay != "" {
		chosen = []measure{replayed(*replay)}
	}
	fmt.Print(tableHeader)
	for _, m := range chosen {
		for _, r := range run(m, *profiles, *links, *recordings) {
			fmt.Println(r)
		}
	}
}

func usage() {
	log.Printf("Usage: go run ./bench [flags]\n\n%s\nMeasures:", pflag.CommandLine.FlagUsages())
	for _, m := range measures {
		log.Printf("  %-10s %s", m.name, m.about)
	}
}

func choose(names, stray []string) ([]measure, error) {
	if len(stray) > 0 {
		return nil, fmt.Errorf("unexpected %q: name measures with --only", strings.Join(stray, " "))
	}
	if len(names) == 0 {
		return measures, nil
	}
	var chosen []measure
	for _, name := range names {
		i := slices.IndexFunc(measures, func(m measure) bool { return m.name == name })
		if i < 0 {
			return nil, fmt.Errorf("no measure is named %q", name)
		}
		chosen = append(chosen, measures[i])
	}
	return chosen, nil
}

func run(m measure, profiles string, links linkOptions, recordings recordingOptions) []row {
	b := &bench{Scope: rig.ConsoleScope(), linkOptions: links, recordingOptions: recordings}
	defer b.Close()
	if profiles != "" {
		rig.Check(b, os.MkdirAll(profiles, 0o750))
		b.profile = filepath.Join(profiles, m.name+".prof")
	}
	return m.run(b)
}
