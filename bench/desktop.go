package main

import (
	"fmt"
	"os/exec"
	"regexp"
	"time"

	"github.com/screenrelay/screenrelay/bench/internal/load"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/workload"
)

var printedLink = regexp.MustCompile(`(http://\S+)/screens/default/#token=(\S+)\n`)

func desktopStart(b *bench) []row {
	const starts, limit = 5, 3 * time.Second
	var first, finished []time.Duration
	for range starts {
		toFirst, toLast := b.up()
		first, finished = append(first, toFirst), append(finished, toLast)
	}
	slowest := percentile(first, 100)
	return []row{
		compare("From `up` to a viewer's first picture, slowest of 5", 0, slowest, seconds).aim("under 3 s", slowest < limit),
		compare("… median", 0, percentile(first, 50), seconds),
		compare("… to the finished desktop, median", 0, percentile(finished, 50), seconds),
	}
}

// up times a first start, on a new state directory, to the first and the last update that a viewer gets.
func (b *bench) up() (toFirst, toLast time.Duration) {
	s := &testbed{Scope: rig.NewScope(b), archive: &load.Archive{}}
	defer s.Close()
	binary, state := rig.Binary(s), "--state-dir="+rig.Dir(s)
	s.Cleanup(func() { rig.Output(s, exec.Command(binary, "screen", "stop", state)) })

	began := time.Now()
	up := rig.Start(s, exec.Command(binary, "up", state, "--listen=127.0.0.1:0"))
	rig.Eventually(s, "the link", func() bool { return printedLink.MatchString(up.Output()) })
	link := printedLink.FindStringSubmatch(up.Output())
	s.source = (&rig.Relay{URL: link[1]}).RFBURL("default", link[2])
	s.join(1)
	updates := s.viewers[0].Updates(began)
	return updates[0].At.Sub(began), updates[len(updates)-1].At.Sub(began)
}

// frameRates shows what a desktop's choice of Xvnc's -FrameRate gains and costs.
func frameRates(b *bench) (rows []row) {
	for _, rate := range []int{60, 120, 240} {
		b.xvncFlags = []string{fmt.Sprint("-FrameRate=", rate)}
		typing := b.typistOn(viaRelay)
		waits := delays(1, typing)[0]
		flooded := typing.relayCPUInFlood()
		typing.Close()
		browsing := b.newTestbed(viaRelay, workload.Browsing)
		browsing.join(1)
		cost := browsing.play()
		browsing.Close()
		rows = append(rows,
			compare(fmt.Sprintf("Xvnc at %d frames a second: key to picture, median", rate), 0, percentile(waits, 50), milliseconds),
			compare("… CPU of Xvnc and relay for the browsing", 0, cost.cpu(), seconds),
			compare("… its bytes", 0, cost.bytes, size),
			compare("… the relay's CPU in a second of a terminal at full speed", 0, flooded, seconds))
	}
	return rows
}

// relayCPUInFlood returns the relay's CPU time for each second in which the screen changes as fast as it can.
func (s *testbed) relayCPUInFlood() time.Duration {
	const lasts = 2
	s.xvnc.Start("xterm", "-T", "flood", "-geometry", "200x60+0+0", "-e", "base64", "-w200", "/dev/urandom")
	s.xvnc.WaitWindow("flood")
	before := s.bridge.CPU(s)
	time.Sleep(lasts * time.Second)
	return (s.bridge.CPU(s) - before) / lasts
}
