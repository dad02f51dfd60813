package session

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/screenrelay/screenrelay/app/internal/desktop/proc"
	"github.com/screenrelay/screenrelay/app/internal/devtools"
)

const (
	startPatience = 60 * time.Second
	// A component that ends sooner than this after its start is broken, and is not started again.
	shortestLife  = time.Second
	browserSignal = syscall.SIGUSR1
)

// keeper is the parent of a desktop's processes, and adopts their orphans. One goroutine does all its work.
type keeper struct {
	dir      Dir
	record   Record
	children map[int]child
	browsing bool // a browser that it started runs

	wantsTerminal <-chan struct{}
}

type child struct {
	cmd   *exec.Cmd
	ended func(how string)
}

// Keep is the keeper process. It returns when the desktop has ended.
func Keep(title, geometry string) error {
	runtime.LockOSThread() // Xvnc is told to end with the thread that started it
	const reportFD = 3
	syscall.CloseOnExec(reportFD)
	report := os.NewFile(reportFD, "report")
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	defer stop()
	signals := make(chan os.Signal, 16)
	signal.Notify(signals, syscall.SIGCHLD, browserSignal)

	k := &keeper{dir: Dir(os.Getenv(dirVariable)), children: map[int]child{}}
	if k.dir == "" {
		return errors.New("this command is for `screenrelay screen start` to run")
	}
	var spec Spec
	if err := json.NewDecoder(os.Stdin).Decode(&spec); err != nil {
		return fmt.Errorf("its starter gave the keeper no orders: %w", err)
	}
	err := k.start(ctx, title, geometry, spec)
	if err != nil {
		fmt.Fprint(report, err)
	}
	report.Close()
	if err == nil {
		k.watch(ctx, signals)
	}
	err = k.dir.clear(k.record)
	clear(k.children)
	k.reap()
	return err
}

func (k *keeper) start(ctx context.Context, title, geometry string, spec Spec) (err error) {
	ctx, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return err
	}
	k.record.Family, k.record.DevTools = proc.NewFamily(), devtools.Version
	if k.record.Runtime, err = os.MkdirTemp("/tmp", "screenrelay-"); err != nil {
		return err
	}
	if err := errors.Join(k.save(), k.dir.furnish(spec.BrowserFlags)); err != nil {
		return err
	}
	if err := k.startXvnc(ctx, title, geometry, spec.Apart); err != nil {
		return err
	}
	if err := errors.Join(k.save(), k.enterEnvironment()); err != nil {
		return err
	}
	if err := k.startXfce(ctx); err != nil {
		return err
	}
	if len(spec.Run) > 0 {
		if err := k.spawnOnce(spec.Run...); err != nil {
			return fmt.Errorf("run: %w; name a program that the desktop can run, and if that is isolated, list it in `read_only_paths`", err)
		}
	}
	k.record.Ready = true
	return k.save()
}

func (k *keeper) save() error { return k.record.save(k.dir) }

// watch returns when the desktop is to end: on a signal, after a crash, or because its directory has been
// removed, so that nobody could stop it any more.
func (k *keeper) watch(ctx context.Context, signals <-chan os.Signal) {
	for check := time.Tick(2 * time.Second); k.record.Crash == ""; k.reap() {
		select {
		case <-ctx.Done():
			return
		case received := <-signals:
			if received == browserSignal {
				k.reap()
				k.startBrowser()
			}
		case <-k.wantsTerminal:
			if err := k.spawnOnce("xfce4-terminal"); err != nil {
				log.Print(err)
			}
		case <-check:
			if _, err := os.Stat(k.dir.file(recordFile)); errors.Is(err, fs.ErrNotExist) {
				return
			}
		}
	}
	if err := k.save(); err != nil {
		log.Print(err)
	}
}

func (k *keeper) spawn(cmd *exec.Cmd, ended func(how string)) error {
	if cmd.Stderr == nil {
		cmd.Stderr = os.Stderr
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	k.children[cmd.Process.Pid] = child{cmd, ended}
	return nil
}

// spawnVital starts a program without which the desktop cannot go on.
func (k *keeper) spawnVital(name string, cmd *exec.Cmd) error {
	return k.spawn(cmd, func(how string) { k.record.Crash = name + " " + how })
}

// spawnOnce starts a program that may end when it likes.
func (k *keeper) spawnOnce(argv ...string) error {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdout, cmd.SysProcAttr = os.Stdout, &syscall.SysProcAttr{Setpgid: true} // a script's `kill 0` must spare the desktop
	return k.spawn(cmd, func(how string) { log.Println(argv[0], how) })
}

// spawnComponent starts a part of Xfce, and again whenever it ends.
func (k *keeper) spawnComponent(argv ...string) error {
	started := time.Now()
	return k.spawn(exec.Command(argv[0], argv[1:]...), func(how string) {
		switch {
		case !k.record.Ready:
			k.record.Crash = argv[0] + " " + how
		case time.Since(started) < shortestLife || !k.record.Xvnc.Alive():
			log.Println(argv[0], how)
		default:
			log.Println(argv[0], how, "and is started again")
			if err := k.spawnComponent(argv...); err != nil {
				log.Print(err)
			}
		}
	})
}

func (k *keeper) reap() {
	for {
		var status syscall.WaitStatus
		pid, _ := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
		if pid <= 0 {
			return
		}
		if c, ours := k.children[pid]; ours {
			delete(k.children, pid)
			_ = c.cmd.Process.Release() // cannot fail on Unix
			c.ended(describe(status))
		}
	}
}

func describe(status syscall.WaitStatus) string {
	if status.Signaled() {
		return fmt.Sprintf("ended (%v)", status.Signal())
	}
	return fmt.Sprintf("ended with status %d", status.ExitStatus())
}

// await polls until done, unless a child ends first.
func (k *keeper) await(ctx context.Context, what string, done func() bool) error {
	for ; ctx.Err() == nil; time.Sleep(proc.PollEvery) {
		if k.reap(); k.record.Crash != "" {
			return errors.New(k.record.Crash)
		}
		if done() {
			return nil
		}
	}
	return fmt.Errorf("gave up waiting for %s", what)
}
