package rig

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// StartDesktop starts a relay, with any further flags, and the desktop of its screen "default". That needs no
// free memory, and ends with the test.
func StartDesktop(tb TB, args ...string) *Relay {
	tb.Helper()
	r := StartRelay(tb, append([]string{"--min-free-memory-mb=0"}, args...)...)
	tb.Cleanup(func() { Output(tb, r.Command("screen", "stop", "--force")) })
	Output(tb, r.Command("screen", "start", "--min-free-memory-mb=0"))
	screen := r.Client(r.Token("watch")).Screen("default")
	Eventually(tb, "the desktop's picture", func() bool {
		state, err := screen.State(context.Background())
		Check(tb, err)
		return state.Freshness.State == "live"
	})
	return r
}

// BareMachine returns a directory to use as the PATH of a machine without a desktop. Its apt-get only pretends:
// it fails while the directory has a file named broken, waits while it has one named slow, and then puts this
// machine's programs there.
func BareMachine(tb TB) (path string) {
	tb.Helper()
	path = Dir(tb)
	for _, name := range strings.Fields("sh env cat chmod cp mkdir mv sleep uname") {
		program, err := exec.LookPath(name)
		Check(tb, err)
		Check(tb, os.Symlink(program, filepath.Join(path, name)))
	}
	for name, script := range map[string]string{
		"sudo": `[ "$1" = -k ] || exec "$@"`,
		"apt-get": `echo "apt-get was asked to $*"; [ $1 = install ] || exit 0
			while [ -e $PATH/slow ]; do sleep 0.05; done
			if [ -e $PATH/broken ]; then echo "E: <b>no mirror</b>" >&2; exit 100; fi
			cp -sn /usr/bin/* $PATH; exit 0`,
	} {
		Check(tb, os.WriteFile(filepath.Join(path, name), []byte("#!/bin/sh\n"+script+"\n"), 0o700))
	}
	return path
}
