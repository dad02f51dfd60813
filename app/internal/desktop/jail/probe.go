package jail

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/desktop/packages"
)

const probePatience = 10 * time.Second

// Abilities are what a jail can do on this machine.
type Abilities struct {
	Nesting bool // a program inside can make namespaces of its own, as Chromium's sandbox does
}

// probed keeps a success. A failure is as quick, and may have been mended by the next call.
var probed struct {
	sync.Mutex
	found *Abilities
}

// Probe says why this machine cannot run the jail, with the cure.
func (j Jail) Probe(ctx context.Context) (Abilities, error) {
	if packages.Bubblewrap.Path() == "" {
		return Abilities{}, errors.New("bubblewrap (bwrap) is not installed; run `screenrelay screen install`")
	}
	if _, err := j.system(); err != nil {
		return Abilities{}, err
	}
	probed.Lock()
	defer probed.Unlock()
	if probed.found == nil {
		found, err := probe(ctx)
		if err != nil {
			return found, fmt.Errorf("%s (%w)", diagnose(os.DirFS("/"), err.Error()), err)
		}
		probed.found = &found
	}
	return *probed.found, nil
}

func probe(ctx context.Context) (Abilities, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), probePatience)
	defer cancel()
	system, err := Jail{}.system()
	if err != nil {
		return Abilities{}, err
	}
	cmd := (&launch{args: system}).command(ctx, "/bin/sh", "-c", "if unshare --map-root-user --pid --net --fork true 2>/dev/null; then echo nesting; fi")
	answer, complaint := &firstWords{}, &firstWords{}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = answer, complaint, time.Second
	if err = startConfined(cmd); err == nil {
		err = cmd.Wait()
	}
	if _, exited := errors.AsType[*exec.ExitError](err); exited && complaint.String() != "" {
		err = errors.New(complaint.String())
	}
	return Abilities{Nesting: answer.String() == "nesting"}, err
}

// diagnose names the likeliest cause of bubblewrap's complaint on the machine with that root, and its cure.
func diagnose(root fs.FS, complaint string) string {
	read := func(path string) string {
		text, _ := fs.ReadFile(root, filepath.Join("proc", path)) // each is some kernels' alone
		return strings.TrimSpace(string(text))
	}
	switch {
	case strings.Contains(complaint, "Unknown option"):
		return "bubblewrap is too old; install version 0.5 or later"
	case strings.Contains(complaint, "setpriv"):
		return "a relay that is root needs setpriv; install util-linux, or run the relay as an ordinary user"
	case read("sys/user/max_user_namespaces") == "0":
		return "user namespaces are disabled; enable them with `sysctl user.max_user_namespaces=15000`"
	case read("sys/kernel/unprivileged_userns_clone") == "0":
		return "user namespaces are disabled for ordinary users; enable them with `sysctl kernel.unprivileged_userns_clone=1`"
	case strings.Contains(complaint, "mount proc"):
		return "parts of /proc are masked, so that no new one can be mounted; run the container with `--security-opt systempaths=unconfined`, or the service without ProtectKernelTunables and the like"
	case strings.Contains(read("self/status"), "Seccomp:\t2"):
		return "a seccomp filter forbids new namespaces; run the container with `--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined`, or the service without RestrictNamespaces and SystemCallFilter"
	case read("sys/kernel/apparmor_restrict_unprivileged_userns") == "1", strings.HasSuffix(read("self/attr/current"), "(enforce)"):
		return "AppArmor keeps bwrap from making namespaces; give it a profile that allows `userns`, as docs/isolation.md shows"
	}
	return "bubblewrap does not work here; let the relay's user make user namespaces"
}
