package jail

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/screenrelay/screenrelay/app/internal/desktop/proc"
	"github.com/screenrelay/screenrelay/internal/atomicfile"
	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestTheStateDirectoryIsHiddenUnderAnyName(t *testing.T) {
	root := t.TempDir()
	rig.Check(t, os.MkdirAll(root+"/real/state/profiles", 0o700))
	rig.Check(t, os.Mkdir(root+"/real/state-of-the-art", 0o700))
	rig.Check(t, os.Symlink("real", root+"/link"))
	for _, c := range []struct{ state, shown, want string }{
		{"/real/state", "/real", "--tmpfs " + root + "/real/state "},
		{"/real/state", "/link", "--tmpfs " + root + "/link/state "},
		{"/link/state", "/real", "--tmpfs " + root + "/real/state "},
		{"/real/state", "/real/state-of-the-art", "--ro-bind " + root + "/real/state-of-the-art "},
		{"/real/state", "/link/state/profiles", "is in the state directory"},
		{"/real/state", "/none", "cannot find " + root + "/none"},
	} {
		args, err := Jail{State: root + c.state, ReadOnly: []string{root + c.shown}}.system()
		got := strings.Join(args, " ")
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestPathsThatAJailHasToItselfCannotBeGiven(t *testing.T) {
	for _, path := range []string{"/", "/etc", "/tmp", "/proc/1", "/dev/shm", "/run"} {
		if _, err := (Jail{ReadOnly: []string{path}}).system(); err == nil || !strings.Contains(err.Error(), path+" overlaps") {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestALinkCountsAsItsTarget(t *testing.T) {
	for _, target := range []string{"/", "/etc", "/run", "/proc"} { // as /var/run is one to /run, with all of its sockets
		link := filepath.Join(t.TempDir(), "link")
		rig.Check(t, os.Symlink(target, link))
		if _, err := (Jail{ReadOnly: []string{link}}).system(); err == nil || !strings.Contains(err.Error(), link+" overlaps") {
			t.Errorf("a link to %s: %v", target, err)
		}
	}
}

func TestALinkThatIsInViewAlreadyCanBeListed(t *testing.T) {
	rig.NeedsPrograms(t)
	root := rig.Dir(t)
	rig.Output(t, exec.Command("env", "-C", root, "sh", "-c", "umask 022; mkdir tools v2; echo seen >v2/file; ln -s ../v2 tools/current"))
	system, err := Jail{ReadOnly: []string{root + "/tools/current", root + "/tools", "/bin/sh", "/etc/os-release"}}.system()
	rig.Check(t, err)
	if said, err := (&launch{args: system}).command(t.Context(), "cat", root+"/tools/current/file").CombinedOutput(); string(said) != "seen\n" {
		t.Errorf("%v: %s", err, said)
	}
}

func TestARefusalNamesItsCause(t *testing.T) {
	const denied = "bwrap: setting up uid map: Permission denied"
	for _, c := range []struct{ file, text, complaint, want string }{
		{"sys/user/max_user_namespaces", "0\n", denied, "sysctl user.max_user_namespaces"},
		{"sys/kernel/unprivileged_userns_clone", "0\n", denied, "unprivileged_userns_clone=1"},
		{"sys/kernel/apparmor_restrict_unprivileged_userns", "1\n", denied, "AppArmor"},
		{"self/attr/current", "docker-default (enforce)\n", "bwrap: Failed to make / slave: Permission denied", "AppArmor"},
		{"self/status", "Name:\tscreenrelay\nSeccomp:\t2\n", denied, "seccomp=unconfined"},
		{"self/status", "Seccomp:\t2\n", "bwrap: Can't mount proc on /newroot/proc: Operation not permitted", "/proc are masked"},
		{"self/status", "Seccomp:\t0\n", "bwrap: Unknown option --perms", "too old"},
		{"self/status", "Seccomp:\t0\n", "bwrap: execvp setpriv: No such file or directory", "util-linux"},
		{"self/status", "Seccomp:\t0\n", denied, "does not work here"},
	} {
		if got := diagnose(fstest.MapFS{"proc/" + c.file: {Data: []byte(c.text)}}, c.complaint); !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestACopyOfAJailsDirectoryEndsNoProcess(t *testing.T) {
	first := proc.Find(rig.Start(t, exec.Command("sleep", "999")).PID())
	original, copied := Jail{Dir: t.TempDir()}, Jail{Dir: t.TempDir()}
	for _, j := range []Jail{original, copied} {
		rig.Check(t, atomicfile.ReplaceJSON(j.file(recordFile), record{First: first, Inode: original.inode()}))
	}
	if rig.Check(t, copied.Erase(t.Context())); !first.Alive() {
		t.Fatal("erasing the copy ended the original")
	}
	for range 2 {
		rig.Check(t, original.Erase(t.Context()))
	}
	if left, _ := filepath.Glob(filepath.Dir(original.Dir) + "/*"); first.Alive() || len(left) > 0 {
		t.Errorf("its process runs, or %v is left", left)
	}
}

func TestAStartThatIsGivenUpLeavesNoProcess(t *testing.T) {
	rig.NeedsPrograms(t)
	j := Jail{Dir: rig.Dir(t)}
	gone, giveUp := context.WithCancel(t.Context())
	giveUp()
	for range 3 {
		_ = j.Start(gone, "-test.list=none") // so this binary ends at once, if it is run
	}
	rig.Eventually(t, "bubblewrap to end", func() bool {
		commands, _ := filepath.Glob("/proc/[0-9]*/cmdline")
		return !slices.ContainsFunc(commands, func(path string) bool {
			command, _ := os.ReadFile(path)
			return strings.Contains(string(command), j.Dir)
		})
	})
}
