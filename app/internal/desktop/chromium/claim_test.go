package chromium

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// standIn runs a process with a browser's arguments, which locks the file as Chromium does a database.
func standIn(t *testing.T, prefix []string, locked string, args ...string) int {
	const script = "import fcntl, sys, time; f = open(sys.argv[1], 'w'); fcntl.lockf(f, fcntl.LOCK_EX); print('locked', flush=True); time.sleep(300)"
	argv := append(append(prefix, "python3", "-c", script, locked), args...)
	process := rig.Start(t, exec.Command(argv[0], argv[1:]...))
	rig.Eventually(t, "the lock", func() bool { return strings.Contains(process.Output(), "locked") })
	return process.PID()
}

func usedProfile(t *testing.T) Profile {
	p := Profile(filepath.Join(t.TempDir(), "my [profile]"))
	rig.Check(t, os.MkdirAll(p.file("Default"), 0o700))
	rig.Check(t, os.WriteFile(p.file("Default/History"), nil, 0o600))
	return p
}

func TestOnlyAProfileThatNothingHasOpenIsCleared(t *testing.T) {
	t.Parallel()
	const cleared, open, refused = "cleared", "open", "refused"
	for name, c := range map[string]struct {
		want  string
		start func(t *testing.T, p Profile) (lockedBy int)
	}{
		"another program's pid": {cleared, func(*testing.T, Profile) int { return os.Getpid() }},
		"another browser's pid": {cleared, func(t *testing.T, _ Profile) int {
			other := usedProfile(t)
			return standIn(t, nil, other.file("Default/History"), profileFlag+string(other))
		}},
		"a helper's pid": {cleared, func(t *testing.T, p Profile) int {
			return standIn(t, nil, p.file("other"), "--type=zygote", profileFlag+string(p))
		}},
		"a browser that is starting": {open, func(t *testing.T, p Profile) int {
			return standIn(t, nil, p.file("other"), profileFlag+string(p), "--start-maximized")
		}},
		"a browser with a relative path": {open, func(t *testing.T, p Profile) int {
			return standIn(t, []string{"env", "-C", string(p)}, "other", profileFlag+".")
		}},
		"a browser on its default profile": {open, func(t *testing.T, p Profile) int { return standIn(t, nil, p.file("Default/History")) }},
		"a browser that the lock does not name": {open, func(t *testing.T, p Profile) int {
			standIn(t, nil, p.file("Default/History"), profileFlag+string(p))
			return 0
		}},
		"a browser that knows other pids and paths": {refused, func(t *testing.T, p Profile) int {
			standIn(t, nil, p.file("Default/History"), profileFlag+"/mounted/elsewhere")
			return 1
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := usedProfile(t)
			rig.Check(t, os.Symlink(fmt.Sprint("some-host-", c.start(t, p)), p.file(lockFile)))
			err := p.readyUnlessOpen(ownProfile)
			_, gone := os.Lstat(p.file(lockFile))
			if (gone != nil) != (c.want == cleared) || p.Process().Alive() != (c.want == open) || (err != nil) != (c.want == refused) {
				t.Errorf("want %s; the lock: %v, the browser: %v, the error: %v", c.want, gone, p.Process(), err)
			}
		})
	}
}

func TestLaunchesAtOnceKeepEachOthersLock(t *testing.T) {
	t.Parallel()
	rig.NeedsPrograms(t)
	p := usedProfile(t)
	const browser = `sleep 0.1; ln -s host-$$ "$0/SingletonLock" 2>/dev/null && read never`
	input, keepOpen, err := os.Pipe()
	rig.Check(t, err)
	defer keepOpen.Close()
	var launches sync.WaitGroup
	for range 4 {
		launches.Go(func() {
			cmd := exec.Command("sh", "-c", browser, string(p), profileFlag+string(p))
			cmd.Stdin = input
			if _, err := p.launch(t.Context(), cmd, ownProfile); err != nil {
				t.Error(err)
			}
			if !p.Process().Alive() {
				t.Error("a launch gave up its turn before the browser had the profile")
			}
		})
	}
	launches.Wait()
}
