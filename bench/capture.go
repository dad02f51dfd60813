package main

import (
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/workload"
)

// captures times the agent's PNG against ImageMagick's, in turns, after each step of the browsing.
func captures(b *bench) []row {
	const path = "/api/v1/screens/" + screenName + "/capture"
	s := b.newTestbed(viaRelay, workload.Browsing)
	agent := s.relay.Token("agent")
	ways := []func() []byte{
		func() []byte { return []byte(s.xvnc.Run("import", "-silent", "-window", "root", "png:-")) },
		func() []byte { return s.relay.Get(path, agent) },
		func() []byte {
			return []byte(s.xvnc.Run("import", "-silent", "-window", "root", "-resize", "1280x800", "png:-"))
		},
		func() []byte { return s.relay.Get(path+"?width=1280", agent) },
	}
	times, sizes, exact := make([][]time.Duration, len(ways)), make([][]int64, len(ways)), true
	for _, step := range s.script {
		step.Do()
		s.xvnc.HideCursor()
		s.xvnc.WaitStill()
		files := make([][]byte, len(ways))
		for i, capture := range ways {
			began := time.Now()
			files[i] = capture()
			times[i], sizes[i] = append(times[i], time.Since(began)), append(sizes[i], int64(len(files[i])))
		}
		exact = exact && rig.Compare(rig.DecodePNG(b, files[0]), rig.DecodePNG(b, files[1])) == nil
	}
	theirs, ours := percentile(times[0], 50), percentile(times[1], 50)
	return []row{
		compare("PNG capture against ImageMagick's import, median", theirs, ours, milliseconds).aim("5x less", 5*ours <= theirs),
		compare("… its size", percentile(sizes[0], 50), percentile(sizes[1], 50), size),
		beside("… the same pixels", "%v", true, exact).aim("true", exact),
		compare("… shrunk to 1280x800", percentile(times[2], 50), percentile(times[3], 50), milliseconds),
	}
}
