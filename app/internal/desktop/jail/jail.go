// Package jail runs a copy of this program under bubblewrap, with a private view of files and processes, as
// docs/isolation.md describes. What runs inside is not trusted: its files are never opened from here, and no pid comes from it.
package jail

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/screenrelay/screenrelay/app/internal/desktop/proc"
	"github.com/screenrelay/screenrelay/internal/atomicfile"
	"github.com/screenrelay/screenrelay/internal/unixsock"
)

// In a jail's directory. The inside sees the first two, and can neither move nor replace them.
const (
	desktopFolder, homeFolder = "desktop", "home"

	recordFile = "jail.json"
	socketFile = "helper.sock"
	logFile    = "jail.log"
)

const (
	stopPatience = 20 * time.Second // for the browser to save its profile, and the rest to end
	killPatience = 10 * time.Second
)

// ErrAbsent says that a jail is not running.
var ErrAbsent = errors.New("the desktop is not running")

// A Jail is where one screen's desktop runs. Its callers take turns at Start, Stop and Erase.
type Jail struct {
	Dir      string   // holds all that it keeps on this machine
	State    string   // the state directory, which stays hidden even inside a path that is shown
	Profile  string   // a saved profile's directory, or ""
	ReadOnly []string // shown beside the system's files
}

func (j Jail) file(name string) string { return filepath.Join(j.Dir, name) }

// A record names the processes of a jail that was started.
type record struct {
	Bubblewrap proc.ID `json:"bubblewrap"` // outside
	First      proc.ID `json:"first"`      // inside: the kernel ends all others before its last thread
	Inode      uint64  `json:"inode"`      // of the jail's directory, since a copy of that has no processes
}

func (j Jail) inode() uint64 {
	var stat unix.Stat_t
	_ = unix.Stat(j.Dir, &stat) // 0 is no directory's
	return stat.Ino
}

func (j Jail) record() (r record) {
	text, _ := os.ReadFile(j.file(recordFile))
	if json.Unmarshal(text, &r) != nil || r.Inode != j.inode() {
		return record{}
	}
	return r
}

// Start runs this program in a jail that outlives the caller, in place of any that runs. The program gets a listener from Enter.
func (j Jail) Start(ctx context.Context, command string) error {
	if err := j.Stop(); err != nil {
		return err
	}
	if err := j.furnish(); err != nil {
		return err
	}
	listener, err := unixsock.ListenFile(j.file(socketFile))
	if err != nil {
		return err
	}
	defer listener.Close()
	log, err := os.OpenFile(j.file(logFile), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	return j.run(ctx, command, listener, log, func(r record) error {
		r.Inode = j.inode()
		return atomicfile.ReplaceJSON(j.file(recordFile), r)
	})
}

// LastWords returns what bubblewrap, or the program in it, last said.
func (j Jail) LastWords() string { return proc.LastWords(j.file(logFile)) }

// Dial connects to the listener of a jail that runs, and otherwise fails with ErrAbsent.
func (j Jail) Dial(ctx context.Context) (net.Conn, error) {
	conn, err := unixsock.Dial(ctx, j.file(socketFile))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED) {
		return nil, ErrAbsent
	}
	return conn, err
}

// Visit runs this program in a jail of its own with the same files, and returns a connection to it, whose other end
// it gets from Enter. Closing the connection ends that jail.
func (j Jail) Visit(ctx context.Context, command string) (net.Conn, error) {
	j.Profile, j.ReadOnly = "", nil
	if err := j.furnish(); err != nil {
		return nil, err
	}
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	near, far := os.NewFile(uintptr(pair[0]), "near"), os.NewFile(uintptr(pair[1]), "far")
	defer near.Close()
	defer far.Close()
	var v visit
	if err := j.run(ctx, command, far, nil, func(r record) error { v.record = r; return nil }); err != nil {
		return nil, err
	}
	v.Conn, err = net.FileConn(near)
	return v, err
}

type visit struct {
	net.Conn
	record
}

// Close lets the program clear up after a request that was broken off.
func (v visit) Close() error {
	err := v.Conn.Close()
	v.First.Ask(0, killPatience)
	return errors.Join(err, v.kill())
}

// Stop returns once every process of the jail has ended.
func (j Jail) Stop() error {
	r := j.record()
	r.First.Ask(syscall.SIGTERM, stopPatience)
	if err := r.kill(); err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(j.file(socketFile)), os.RemoveAll(j.file(recordFile)))
}

func (r record) kill() error {
	r.First.Signal(syscall.SIGKILL)
	r.Bubblewrap.Signal(syscall.SIGCONT)
	for began := time.Now(); !r.First.Ended() || !r.Bubblewrap.Ended(); time.Sleep(proc.PollEvery) {
		if time.Since(began) > killPatience {
			return fmt.Errorf("cannot end the processes under %d, which may be waiting for a disk", r.First.PID)
		}
	}
	return nil
}

// Erase stops the jail and removes its directory.
func (j Jail) Erase(ctx context.Context) error {
	if err := j.Stop(); err != nil {
		return err
	}
	return Remove(ctx, j.Dir)
}

// Processes returns those that run in the jail.
func (j Jail) Processes() []proc.ID { return j.record().First.Tree() }
