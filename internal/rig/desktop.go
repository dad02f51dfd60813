package rig

import "bytes"

// StartDesktop starts a relay, with any further flags, and the desktop of its screen "default". That needs no
// free memory, and ends with the test.
func StartDesktop(tb TB, args ...string) *Relay {
	tb.Helper()
	r := StartRelay(tb, append([]string{"--min-free-memory-mb=0"}, args...)...)
	tb.Cleanup(func() { Output(tb, r.Command("screen", "stop", "--force")) })
	Output(tb, r.Command("screen", "start", "--min-free-memory-mb=0"))
	watcher := r.Token("watch")
	Eventually(tb, "the desktop's picture", func() bool {
		return bytes.Contains(r.Get("/api/v1/screens/default", watcher), []byte(`"state":"live"`))
	})
	return r
}
