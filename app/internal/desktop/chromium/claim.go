package chromium

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"

	"github.com/screenrelay/screenrelay/app/internal/desktop/proc"
	"github.com/screenrelay/screenrelay/internal/wait"
)

// releasePatience is how long a process that is ending may keep its locks.
const releasePatience = 3 * time.Second

// Process returns the browser that has the profile open, which is not Alive if there is none. Chromium's own lock
// is only a hint: it outlasts a crash and goes along with a copy, and its pid may be anyone's by now.
func (p Profile) Process() proc.ID {
	lock, _ := os.Readlink(p.file(lockFile)) // HOST-PID
	pid, _ := strconv.Atoi(lock[strings.LastIndexByte(lock, '-')+1:])
	if named := proc.Find(pid); p.isArgumentOf(named) {
		return named
	}
	for _, writer := range p.writers() { // the profile was moved or is the default one, or the lock was deleted
		if id := proc.Find(writer); writer == pid || p.isArgumentOf(id) {
			return id
		}
	}
	return proc.ID{}
}

// isArgumentOf reports whether a process is a browser that was started on this profile.
func (p Profile) isArgumentOf(id proc.ID) bool {
	before, rest, _ := strings.Cut(id.CommandLine(), " "+profileFlag)
	for end, r := range rest { // a space may be the path's own
		if r == ' ' && id.Means(rest[:end], string(p)) {
			return !strings.Contains(before, " --type=") // the first argument of its helpers
		}
	}
	return false
}

// writers returns the pids that hold the locks of the profile's databases. The kernel keeps those, so they are
// never stale or copied, and they tell of a browser in another container too, whose pid is then 0 or less.
func (p Profile) writers() (pids []int) {
	for _, pattern := range []string{"*/History", "*/Local Storage/leveldb/LOCK"} {
		names, _ := fs.Glob(os.DirFS(string(p)), pattern) // the pattern is valid
		for _, name := range names {
			file, err := os.Open(p.file(name))
			if err != nil {
				continue
			}
			lock := unix.Flock_t{Type: unix.F_RDLCK}
			if unix.FcntlFlock(file.Fd(), unix.F_GETLK, &lock) == nil && lock.Type != unix.F_UNLCK {
				pids = append(pids, int(lock.Pid))
			}
			file.Close()
		}
	}
	return pids
}

// launch starts a browser on the profile, having cleared what an earlier one left unless that still runs.
// Launches take turns until their browser has the profile, or one would clear another's new lock.
func (p Profile) launch(ctx context.Context, cmd *exec.Cmd, toFolder []preference) (proc.ID, error) {
	ctx, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	if err := os.MkdirAll(string(p), 0o700); err != nil {
		return proc.ID{}, err
	}
	turn := flock.New(string(p), flock.SetFlag(os.O_RDONLY))
	if _, err := turn.TryLockContext(ctx, proc.PollEvery); err != nil {
		return proc.ID{}, fmt.Errorf("waiting for another start of the browser: %w", err)
	}
	defer turn.Close()
	if err := p.readyUnlessOpen(toFolder); err != nil {
		return proc.ID{}, err
	}
	cmd.Stderr = os.Stderr
	if err := cmd.Start(); err != nil {
		return proc.ID{}, err
	}
	browser := proc.Find(cmd.Process.Pid)
	go func() { _ = cmd.Wait() }() // its output says why it ended
	for browser.Alive() && !p.Process().Alive() && wait.For(ctx, 2*proc.PollEvery) == nil {
	}
	return browser, nil
}

func (p Profile) readyUnlessOpen(toFolder []preference) error {
	for began := time.Now(); !p.Process().Alive(); time.Sleep(proc.PollEvery) {
		writers := p.writers()
		switch {
		case len(writers) == 0:
			if err := p.clear(); err != nil {
				return err
			}
			return p.prepare(toFolder)
		case time.Since(began) < releasePatience:
		case slices.Max(writers) > 0:
			return fmt.Errorf("process %d has the profile open; end it, and try again", slices.Max(writers))
		default:
			return errors.New("a browser in another container or on another machine has the profile open; close it, and try again")
		}
	}
	return nil
}

// clear readies a profile that nothing has open. Left to itself, Chromium refuses one that was locked under another
// host name, hands its window to the browser of the profile that this was copied from, and kills one that has the lock's pid.
func (p Profile) clear() error {
	for _, name := range []string{lockFile, "SingletonSocket", "SingletonCookie", portFile, socketFile} {
		if err := os.RemoveAll(p.file(name)); err != nil {
			return err
		}
	}
	return nil
}
