package deploy

import (
	"debug/elf"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	return strings.TrimSpace(rig.Output(t, exec.Command(program, args...)))
}

func TestRelease(t *testing.T) {
	dir := rig.Dir(t)
	rig.Check(t, os.Chmod(dir, 0o755))
	run(t, "env", "VERSION=v1.2.3-rc1", "ARCHS="+runtime.GOARCH, "DIST="+dir, "DPKG_DEB_COMPRESSOR_LEVEL=1", "./dist")
	run(t, "env", "-C", dir, "sha256sum", "--check", "SHA256SUMS")
	deb, archive := dir+"/screenrelay_1.2.3-rc1_"+runtime.GOARCH+".deb", dir+"/screenrelay_1.2.3-rc1_linux_"+runtime.GOARCH
	run(t, "tar", "-C", dir, "-xf", archive+".tar.gz")
	run(t, "dpkg-deb", "--extract", deb, dir)
	installed := dir + "/usr/bin/screenrelay"

	t.Run("is static and stamped", func(t *testing.T) {
		for _, program := range []string{installed, archive + "/screenrelay"} {
			file, err := elf.Open(program)
			rig.Check(t, err)
			defer file.Close()
			if version := run(t, program, "version"); version != "screenrelay v1.2.3-rc1" || file.Section(".interp") != nil {
				t.Errorf("%s says %q, and has the loader %v", program, version, file.Section(".interp"))
			}
		}
		run(t, "dpkg", "--compare-versions", run(t, "dpkg-deb", "--field", deb, "Version"), "lt", "1.2.3")
	})

	t.Run("recommends what a desktop needs", func(t *testing.T) {
		recommended := strings.FieldsFunc(run(t, "dpkg-deb", "--field", deb, "Recommends"), func(r rune) bool { return r == ',' || r == ' ' })
		if !slices.Contains(recommended, "(>=") {
			t.Error("without a version, Ubuntu's snap would pass for chromium")
		}
		onlyApt := t.TempDir()
		rig.Check(t, os.Symlink("/usr/bin/apt-get", onlyApt+"/apt-get"))
		status := exec.Command(installed, "screen", "status", "--json", "--state-dir", t.TempDir())
		status.Env = []string{"PATH=" + onlyApt}
		told, _ := status.Output() // it exits with 1, since nothing runs
		var desktop client.Desktop
		rig.Check(t, json.Unmarshal(told, &desktop))
		_, needed, _ := strings.Cut(desktop.Install, "--no-install-recommends ")
		for name := range strings.SplitSeq(needed, " ") {
			if !slices.Contains(recommended, name) {
				t.Errorf("%q is not among %q", name, recommended)
			}
		}
	})

	t.Run("has a sound unit", func(t *testing.T) {
		const name = "screenrelay@.service"
		unit := filepath.Join(t.TempDir(), name)
		run(t, "cp", dir+"/usr/lib/systemd/system/"+name, unit)
		run(t, "sed", "-i", "s|^ExecStart=|&"+dir+"/usr/bin/|", unit)
		// It only warns of most faults.
		if said, err := exec.Command("systemd-analyze", "verify", unit).CombinedOutput(); err != nil || strings.Contains(string(said), "screenrelay@") {
			t.Errorf("%v: %s", err, said)
		}
	})

	t.Run("comes up for an ordinary user", func(t *testing.T) {
		home := rig.Dir(t)
		launch := []string{"-i", "-C", home, "HOME=" + home, "PATH=/usr/bin:/bin"}
		if os.Geteuid() == 0 {
			const nobody = 65534
			launch = append(launch, "setpriv", "--reuid=65534", "--regid=65534", "--clear-groups")
			rig.Check(t, os.Chown(home, nobody, nobody))
		}
		command := func(args ...string) *exec.Cmd {
			return exec.Command("env", slices.Concat(launch, []string{installed}, args)...)
		}
		t.Cleanup(func() { rig.Output(t, command("screen", "stop")) })
		up := rig.Start(t, command("up", "--listen=127.0.0.1:0", "--min-free-memory-mb=0"))
		link := regexp.MustCompile(`(http://\S+)/screens/default/#token=(\S+)\n`)
		rig.Eventually(t, "a link", func() bool { return link.MatchString(up.Output()) })
		parts := link.FindStringSubmatch(up.Output())
		rig.Eventually(t, "a live desktop", func() bool {
			return strings.Contains(run(t, "curl", "-sS", "--noproxy", "*", "--oauth2-bearer", parts[2], parts[1]+"/api/v1/screens/default"), `"state":"live"`)
		})
		if owner := run(t, "stat", "-c", "%u", home+"/.local/state/screenrelay/screens/default/rfb.sock"); owner == "0" {
			t.Error("the desktop is root's")
		}
	})
}
