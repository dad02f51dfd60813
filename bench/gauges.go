package main

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/link"
	"github.com/screenrelay/screenrelay/internal/rig/scripted"
	"github.com/screenrelay/screenrelay/internal/rig/workload"
	"github.com/screenrelay/screenrelay/rfb"
)

// The measures here check the relay's own metrics. Their baseline is the same thing measured from outside.

// agreement makes a row of a figure taken from outside and the one that the relay reports.
func agreement[T ~int64](measure string, outside, reported T, format func(T) string) row {
	off := 100 * (float64(reported)/float64(outside) - 1)
	r := row{measure: measure, baseline: format(outside), relay: format(reported), comparison: fmt.Sprintf("%+.1f%%", off)}
	return r.aim("within 15%", math.Abs(off) <= 15)
}

// scrape is the text of /metrics.
type scrape string

// total adds up the series whose name and first labels begin so.
func (s scrape) total(beginning string) (sum float64) {
	for line := range strings.Lines(string(s)) {
		if fields := strings.Fields(line); strings.HasPrefix(line, "screenrelay_"+beginning) {
			value, _ := strconv.ParseFloat(fields[len(fields)-1], 64)
			sum += value
		}
	}
	return sum
}

func (s scrape) meanSince(before scrape, histogram string) time.Duration {
	grown := func(suffix string) float64 { return s.total(histogram+suffix) - before.total(histogram+suffix) }
	return time.Duration(grown("_sum") / grown("_count") * float64(time.Second))
}

func mean(samples []time.Duration) (sum time.Duration) {
	for _, sample := range samples {
		sum += sample
	}
	return sum / time.Duration(len(samples))
}

// latencyMetrics uses a link without loss, on which an acknowledgement's way back takes a known time.
func latencyMetrics(b *bench) []row {
	profile := link.Poor
	profile.Loss = 0
	s := b.newTestbed(direct, workload.Typing)
	hub := link.NewHub(s)
	var r *rig.Relay
	hub.Do(func() { r = rig.StartRelay(s, "--screen", screenName+"="+s.xvnc.Source(), "--listen", link.HubIP+":0") })
	monitor, source := r.Token("metrics"), r.RFBURL(screenName, r.Token("control"))+"&takeover=1"
	hub.Attach(s, profile, 1).Do(func() { s.viewers = append(s.viewers, s.connect(source)) })
	s.settle()
	viewer := s.viewers[0]
	read := func() (text scrape) {
		hub.Do(func() { text = scrape(r.Get("/metrics", monitor)) })
		return text
	}
	// timed returns how long after its cause each update arrived.
	timed := func(count int, period time.Duration, cause func(i int)) (arrivals []time.Duration) {
		for i := range count {
			began := time.Now()
			cause(i)
			time.Sleep(period)
			for _, update := range viewer.Updates(began) {
				arrivals = append(arrivals, update.At.Sub(began))
			}
		}
		return arrivals
	}

	start := read()
	echoes := timed(20, 400*time.Millisecond, func(i int) { rig.Check(s, viewer.Tap('a'+uint32(i))) })
	hub.Do(func() { rig.Output(s, r.Command("handback", "--force")) }) // a takeover's figures are told at its end
	time.Sleep(time.Second)
	typed, received := read(), viewer.Received()
	const pageCount = 4
	pages := s.xvnc.Upload(textPages(pageCount))
	parts := timed(pageCount, 3*time.Second, func(i int) {
		s.xvnc.Draw(image.Point{}, pages, image.Rectangle{Max: workload.Size}.Add(image.Pt(0, i*workload.Size.Y)))
	})
	paged := read()
	return []row{
		agreement("Key to its echo at 2 Mbit/s and 150 ms: input_to_frame + frame_delivery", mean(echoes),
			typed.meanSince(start, "input_to_frame_seconds")+typed.meanSince(start, "frame_delivery_seconds"), milliseconds),
		agreement("… the link's round trip: viewer_rtt", profile.RoundTrip, typed.meanSince(start, "viewer_rtt_seconds"), milliseconds),
		agreement("A new page to each of its parts and back: frame_delivery", mean(parts)+profile.RoundTrip/2,
			paged.meanSince(typed, "frame_delivery_seconds"), milliseconds),
		agreement("Bytes that reached the viewer: sent_bytes_total", viewer.Received()-received,
			int64(paged.total("sent_bytes_total")-typed.total("sent_bytes_total")), size),
	}
}

func textPages(count int) *image.RGBA {
	extent := image.Pt(workload.Size.X, count*workload.Size.Y)
	return (&rfb.Picture{Size: extent, Pix: scripted.Text(rand.New(rand.NewPCG(1, 1)), extent)}).Image()
}

// memoryMetrics compares the pools with a heap profile of every allocation, after browsing with a viewer that stalled.
func memoryMetrics(b *bench) []row {
	rig.Check(b, os.Setenv("GODEBUG", "memprofilerate=1"))
	defer os.Unsetenv("GODEBUG")
	s := b.newTestbed(viaRelay, workload.Browsing)
	s.join(2)
	last := len(s.script) - 2
	s.script[:last].Play()
	s.viewers[1].Stall()
	s.script[last:].Play()
	time.Sleep(calm)

	_ = s.relay.Get("/debug/pprof/heap?gc=1", s.relay.metricsToken) // a sync.Pool outlives one collection
	heap := string(s.relay.Get("/debug/pprof/heap?gc=1&debug=1", s.relay.metricsToken))
	text := scrape(s.relay.Get("/metrics", s.relay.metricsToken))
	pools := func(names ...string) (bytes int64) {
		for _, name := range names {
			bytes += int64(text.total(`memory_bytes{pool="` + name + `"`))
		}
		return bytes
	}
	tiles := inUse(heap, regexp.MustCompile(`internal/frame\.(\(\*Builder\)\.own|\(\*Pixels\)\.Clone)`))
	encoded := inUse(heap, regexp.MustCompile(`internal/(frame\.\(\*Builder\)\.own|frame\.\(\*Pixels\)\.Clone|patch\.|picture\.)`)) - tiles
	return []row{
		agreement("Heap of tiles: memory_bytes of frame + old_tiles", tiles, pools("frame", "old_tiles"), size),
		agreement("Heap of the encoder: pieces + plans", encoded, pools("pieces", "plans"), size),
		beside("The whole heap in use: all pools", "%s", size(inUse(heap, regexp.MustCompile(""))), size(int64(text.total("memory_bytes")))),
	}
}

var heapRecord = regexp.MustCompile(`(?m)^\d+: (\d+) \[.*\n((?:#\t.*\n)*)`)

// inUse adds up the live bytes of a heap profile, in its text form, that were allocated on a matching stack.
func inUse(heap string, stack *regexp.Regexp) (bytes int64) {
	for _, record := range heapRecord.FindAllStringSubmatch(heap, -1) {
		if n, _ := strconv.ParseInt(record[1], 10, 64); stack.MatchString(record[2]) {
			bytes += n
		}
	}
	return bytes
}
