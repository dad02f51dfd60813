package rig

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// `make deps` unpacks the packages of .ci/debian-servers into the cache, since installing them would start system
// services. Their programs go at the end of the PATH, after any that the machine has installed.
func init() {
	path := []string{os.Getenv("PATH"), "/usr/sbin"}
	if cache, err := os.UserCacheDir(); err == nil {
		unpacked, _ := filepath.Glob(filepath.Join(cache, "screenrelay/servers/*/usr/*bin"))
		path = append(path, unpacked...)
	}
	_ = os.Setenv("PATH", strings.Join(path, ":"))
}

// Footage returns where the cache holds a file of a package in .ci/debian-footage.
func Footage(tb TB, debianPackage, file string) string {
	tb.Helper()
	cache, err := os.UserCacheDir()
	Check(tb, err)
	path := filepath.Join(cache, "screenrelay/footage", debianPackage, file)
	if _, err := os.Stat(path); err != nil {
		tb.Fatalf("%v (.ci/unpack-footage fetches it, as `make bench` does)", err)
	}
	return path
}

// SSHD prepares an sshd with the flags, and gives it what installing its package would have.
func SSHD(tb TB, args ...string) *exec.Cmd {
	tb.Helper()
	NeedsPrograms(tb)
	sshd, err := exec.LookPath("sshd")
	if err != nil {
		tb.Fatalf("%v (`make deps` installs what the tests need)", err)
	}
	// From OpenSSH 9.8 on it has helpers, which it looks for in /usr/lib unless told.
	for option, name := range map[string]string{"SshdSessionPath": "sshd-session", "SshdAuthPath": "sshd-auth"} {
		helper := filepath.Join(filepath.Dir(sshd), "../lib/openssh", name)
		if _, err := os.Stat(helper); err == nil {
			args = append([]string{"-o", option + "=" + helper}, args...)
		}
	}
	if os.Geteuid() != 0 {
		return exec.Command(sshd, args...)
	}
	// As root it drops privileges to the user sshd, in an empty folder. Only its own mount namespace has that user.
	Check(tb, os.MkdirAll("/run/sshd", 0o755))
	const withUser = `{ cat /etc/passwd; echo sshd:x:65534:65534::/run/sshd:/bin/false; } >"$0" &&
		mount --bind "$0" /etc/passwd && exec "$@"`
	return exec.Command("unshare", append([]string{"--mount", "sh", "-c", withUser, filepath.Join(Dir(tb), "passwd"), sshd}, args...)...)
}
