package jail

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/screenrelay/screenrelay/app/internal/desktop/packages"
	"github.com/screenrelay/screenrelay/app/internal/desktop/proc"
)

const nobody = 65534

// account returns who the inside is to this machine. Root would own /dev/null and parts of /proc even without capabilities.
func account() (uid, gid int) {
	if os.Geteuid() == 0 {
		return nobody, nobody
	}
	return os.Geteuid(), os.Getegid()
}

// A launch is a command line of bubblewrap's in the making.
type launch struct {
	args  []string
	files []*os.File // inherited, from descriptor 3 on
	err   error
}

// pass returns the number under which bubblewrap finds a file.
func (l *launch) pass(file *os.File) string {
	l.files = append(l.files, file)
	return strconv.Itoa(2 + len(l.files))
}

// copyIn makes a file inside, which it closes here with the launch.
func (l *launch) copyIn(path string, from *os.File, err error) {
	l.err = errors.Join(l.err, err)
	l.args = append(l.args, "--perms", "0555", "--ro-bind-data", l.pass(from), path)
}

func (l *launch) write(path, text string) {
	from, to, err := os.Pipe()
	if err == nil {
		_, err = io.WriteString(to, text) // which is far less than a pipe holds
		to.Close()
	}
	l.err = errors.Join(l.err, err)
	l.args = append(l.args, "--perms", "0644", "--file", l.pass(from), path)
}

// addProgram mounts this program read-only, or /proc/1/exe would lead to a file that the inside might change.
func (l *launch) addProgram() {
	const running = "/proc/self/exe"
	path, _ := os.Executable()
	named, err := os.Stat(path)
	if own, _ := os.Stat(running); err == nil && os.SameFile(named, own) && (os.Geteuid() != 0 || named.Mode()&0o005 == 0o005) {
		l.args = append(l.args, "--ro-bind", path, program)
		return
	}
	file, err := os.Open(running) // an upgrade has replaced it, or it is root's alone
	l.copyIn(program, file, err)
}

// command returns bubblewrap, to run argv without privileges.
func (l *launch) command(ctx context.Context, argv ...string) *exec.Cmd {
	args := slices.Concat(strings.Fields("--unshare-pid --as-pid-1 --unshare-ipc --unshare-uts --unshare-cgroup-try --hostname localhost --new-session --cap-drop ALL"),
		l.args, []string{"--remount-ro", "/"})
	attributes := &syscall.SysProcAttr{Setsid: true}
	if os.Geteuid() == 0 {
		// Bubblewrap's own user namespace has a single user, and it takes root to reach the folders that nobody is to have.
		ids := []syscall.SysProcIDMap{{Size: nobody + 1}}
		attributes.Cloneflags, attributes.UidMappings, attributes.GidMappings, attributes.GidMappingsEnableSetgroups = unix.CLONE_NEWUSER, ids, ids, true
		args = append(args, strings.Fields(fmt.Sprintf("--cap-add CAP_SETUID --cap-add CAP_SETGID --cap-add CAP_SETPCAP --cap-add CAP_DAC_READ_SEARCH -- "+
			"setpriv --reuid %[1]d --regid %[1]d --clear-groups --inh-caps -all --bounding-set -all", nobody))...)
	} else {
		args = append(args, "--unshare-user")
	}
	cmd := exec.CommandContext(ctx, packages.Bubblewrap.Path(), slices.Concat(args, []string{"--"}, argv)...)
	cmd.Env, cmd.Dir, cmd.ExtraFiles, cmd.SysProcAttr = environment(), "/", l.files, attributes
	return cmd
}

// run starts this program in a jail, with socket as its descriptor 3. The program waits in Enter until note has
// succeeded, and ends if this process does first. So no jail runs that cannot be found.
func (j Jail) run(ctx context.Context, command string, socket, log *os.File, note func(record) error) error {
	system, err := j.system()
	if err != nil {
		return err
	}
	info, tell, err := unbreakablePipe()
	if err != nil {
		return err
	}
	defer info.Close()
	l := launch{files: []*os.File{socket}}
	l.args = slices.Concat(system, j.own(), []string{"--info-fd", l.pass(tell)})
	uid, gid := account()
	l.write("/etc/passwd", fmt.Sprintf("screen:x:%d:%d::%s:/bin/sh\n", uid, gid, home))
	l.write("/etc/group", fmt.Sprintf("screen:x:%d:\n", gid))
	l.write("/etc/machine-id", fmt.Sprintf("%x\n", rand.Text()[:16])) // D-Bus needs one
	l.addProgram()
	cmd := l.command(context.WithoutCancel(ctx), program, command)
	if log != nil {
		cmd.Stdout, cmd.Stderr = log, log
	}
	goAhead, err := cmd.StdinPipe()
	if err = errors.Join(l.err, err); err == nil {
		defer goAhead.Close()
		err = startConfined(cmd)
	}
	for _, file := range l.files[1:] {
		file.Close()
	}
	if err != nil {
		return err
	}
	r := record{Bubblewrap: proc.Find(cmd.Process.Pid)}
	go func() { _ = cmd.Wait() }() // its log says why it ended
	var told struct {
		PID int `json:"child-pid"`
	}
	defer context.AfterFunc(ctx, func() { info.Close() })()
	if err := json.NewDecoder(info).Decode(&told); err != nil {
		return fmt.Errorf("bubblewrap did not start: %w", err)
	}
	r.First = proc.Find(told.PID)
	if err := note(r); err != nil {
		return err
	}
	_, err = goAhead.Write([]byte{1})
	return err
}

// unbreakablePipe returns a pipe that takes a write even when its reader has gone, since the writing end reads too.
// A broken one would kill bubblewrap before it has released its child, which then waits for ever.
func unbreakablePipe() (from, to *os.File, err error) {
	from, writeOnly, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer writeOnly.Close()
	if to, err = os.OpenFile(fmt.Sprint("/proc/self/fd/", writeOnly.Fd()), os.O_RDWR, 0); err != nil {
		from.Close()
	}
	return from, to, err
}

// startConfined starts a program without two things that no namespace of its own takes away: the keys of this session,
// and abstract sockets outside, such as that of the user's own X server. Where the kernel cannot, docs/isolation.md says what is left.
func startConfined(cmd *exec.Cmd) error {
	started := make(chan error)
	go func() {
		runtime.LockOSThread() // for good, so the thread ends with what is done to it here
		_, _ = unix.KeyctlInt(unix.KEYCTL_JOIN_SESSION_KEYRING, 0, 0, 0, 0)
		rules := unix.LandlockRulesetAttr{Scoped: unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET}
		if ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&rules)), unsafe.Sizeof(rules), 0); errno == 0 {
			_ = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
			_, _, _ = unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0)
			unix.Close(int(ruleset))
		}
		started <- cmd.Start()
	}()
	return <-started
}
