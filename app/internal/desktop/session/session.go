// Package session runs one desktop on this machine: Xvnc, and Xfce by component on a private D-Bus.
// A keeper process owns them, so the desktop outlives whoever started it.
package session

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/screenrelay/screenrelay/app/internal/desktop/proc"
	"github.com/screenrelay/screenrelay/internal/atomicfile"
)

// KeeperCommand is the argument with which a program is run to call Keep.
const KeeperCommand = "desktop-keeper"

const (
	// dirVariable is in the environment of every program on a desktop, and holds its Dir.
	dirVariable = "SCREENRELAY_DESKTOP"

	recordFile = "desktop.json"
	logFile    = "desktop.log"
	socketFile = "rfb.sock"
	envFile    = "env"
	cookieFile = "Xauthority"

	stopPatience = 15 * time.Second // for the keeper to close the browser and end the rest
	termGrace    = 2 * time.Second
)

// Dir is the absolute path of the directory that holds a desktop's files.
type Dir string

func (d Dir) file(name string) string { return filepath.Join(string(d), name) }

// Spec describes a desktop to start.
type Spec struct {
	Title        string
	Size         image.Point
	BrowserFlags []string
	Run          []string // a program to start on it
	Profile      string   // the directory of a saved browser profile, to use in place of its own
	Apart        bool     // it has a /tmp of its own, and shares its network with strangers
}

// Record is what the keeper tells of its desktop.
type Record struct {
	Family   proc.Family `json:"family"` // its root is the keeper
	Xvnc     proc.ID     `json:"xvnc"`
	Display  string      `json:"display"`
	Runtime  string      `json:"runtime"`  // a directory with a path short enough for any socket
	DevTools string      `json:"devtools"` // the version of its browser's hub
	Ready    bool        `json:"ready"`
	Crash    string      `json:"crash,omitempty"`
}

// Record returns the record of the desktop that was last started and not stopped, if there is one.
// A record that came here in a copy, while its desktop runs on in the original, is none.
func (d Dir) Record() (r Record, found bool) {
	text, err := os.ReadFile(d.file(recordFile))
	if err != nil || json.Unmarshal(text, &r) != nil {
		return Record{}, false
	}
	keeper := r.Family.Root
	if home := keeper.Variable(dirVariable); home != "" && !keeper.Means(home, string(d)) && keeper.Alive() {
		if !r.Xvnc.Means(".", string(d)) {
			return Record{}, false
		}
		r.Ready, r.Crash = false, "its directory was moved" // so a start ends it first, or it would take the new socket along
	}
	return r, true
}

func (r Record) save(d Dir) error { return atomicfile.ReplaceJSON(d.file(recordFile), r) }

// Running reports whether the desktop is ready for use.
func (r Record) Running() bool { return r.Ready && r.Family.Root.Alive() && r.Xvnc.Alive() }

// Start returns once the desktop is ready, whoever started it.
func (d Dir) Start(ctx context.Context, spec Spec) error {
	lock, err := d.lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	if record, _ := d.Record(); record.Running() {
		return nil
	}
	if err := d.stop(); err != nil {
		return err
	}
	if err := d.useProfile(spec.Profile); err != nil {
		return err
	}
	if err := d.spawnKeeper(ctx, spec); err != nil {
		return errors.Join(err, d.stop())
	}
	return nil
}

// useProfile makes the desktop's profile a link to a saved one, so that removing its directory leaves that whole.
func (d Dir) useProfile(saved string) error {
	if saved == "" {
		return nil
	}
	if err := errors.Join(os.MkdirAll(saved, 0o700), os.RemoveAll(string(d.Profile()))); err != nil {
		return err
	}
	if err := os.Chown(saved, os.Geteuid(), -1); err != nil { // which tells the next jail that the files are not all its own
		return err
	}
	return os.Symlink(saved, string(d.Profile()))
}

// Stop ends every process of the desktop, whatever state it is in.
func (d Dir) Stop(ctx context.Context) error {
	lock, err := d.lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	return d.stop()
}

func (d Dir) lock(ctx context.Context) (io.Closer, error) {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(d.file("desktop.lock"))
	_, err := lock.TryLockContext(ctx, proc.PollEvery)
	return lock, err
}

func (d Dir) stop() error {
	record, _ := d.Record()
	record.Family.Root.Ask(syscall.SIGTERM, stopPatience)
	if err := d.clear(record); err != nil { // in case the keeper was killed
		return err
	}
	return os.RemoveAll(d.file(recordFile))
}

// clear ends the desktop's processes, the caller apart, and removes the files that would pass for a running one's.
func (d Dir) clear(record Record) error {
	d.Profile().Quit()
	if err := record.Family.End(termGrace); err != nil {
		return err
	}
	releaseDisplay(record)
	return errors.Join(os.RemoveAll(record.Runtime),
		os.RemoveAll(d.file(socketFile)), os.RemoveAll(d.file(envFile)), os.RemoveAll(d.file(cookieFile)))
}

// spawnKeeper waits for the keeper to close its descriptor 3, on which it tells of a failure.
func (d Dir) spawnKeeper(ctx context.Context, spec Spec) error {
	log, err := os.OpenFile(d.file(logFile), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	outcome, report, err := os.Pipe()
	if err != nil {
		return err
	}
	defer outcome.Close()
	keeper := d.keeperCommand(spec)
	keeper.Stdout, keeper.Stderr, keeper.ExtraFiles = log, log, []*os.File{report}
	orders, err := keeper.StdinPipe()
	if err == nil {
		err = keeper.Start()
	}
	if err := errors.Join(err, report.Close()); err != nil {
		return err
	}
	// The keeper does nothing until it has its Spec, so none runs that a stop would not find, even if this process dies here.
	if err = (Record{Family: proc.Family{Root: proc.Find(keeper.Process.Pid)}}).save(d); err == nil {
		_ = json.NewEncoder(orders).Encode(spec) // a failure shows in the outcome
	}
	orders.Close()
	go func() { _ = keeper.Wait() }() // the record tells how it ended
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { outcome.Close() })()
	failure, _ := io.ReadAll(outcome)
	switch record, _ := d.Record(); {
	case record.Running():
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	default:
		return fmt.Errorf("%s; %s ends: %s", failure, log.Name(), proc.LastWords(log.Name()))
	}
}

func (d Dir) keeperCommand(spec Spec) *exec.Cmd {
	// This path works even after the file has been replaced or removed, as `go run` does.
	cmd := exec.Command("/proc/self/exe", KeeperCommand, spec.Title, fmt.Sprintf("%dx%d", spec.Size.X, spec.Size.Y))
	cmd.Args[0] = "screenrelay"
	cmd.Env = append(proc.Environment(), dirVariable+"="+string(d))
	cmd.Dir, cmd.SysProcAttr = "/", &syscall.SysProcAttr{Setsid: true}
	return cmd
}
