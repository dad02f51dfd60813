package desktop_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestADesktopWithoutFontsStartsAndIsToldOfThem(t *testing.T) {
	u := newUser(t, "geometry: 640x480\n")
	write := func(name, text string) { rig.Check(t, os.WriteFile(u.file(name), []byte(text), 0o700)) }
	write("fonts.conf", "<fontconfig><dir>/usr/share/fonts/truetype/dejavu</dir><cachedir>"+u.file("cache")+"</cachedir></fontconfig>")
	write("apt-get", "#!/bin/sh\necho no mirror; exit 100")
	u.env = append(u.env, "FONTCONFIG_FILE="+u.file("fonts.conf"), "PATH="+u.home+":"+os.Getenv("PATH"))

	u.serve("up", "--install")
	u.await("default", live, "needs fonts (Chinese, Japanese, Korean, emoji, Devanagari", "screenrelay screen install default")
	if said := u.relay.Output(); !strings.Contains(said, "no mirror") || !strings.Contains(said, " fonts-noto-cjk ") ||
		strings.Contains(said, " chromium") || strings.Contains(said, " xfwm4") {
		t.Errorf("want a failed install of the fonts alone, got %s", said)
	}
	write("apt-get", "#!/bin/sh\n")
	u.want(1, "still missing: fonts (Chinese", "screen", "install", "-y")
	write("apt-get", "#!/bin/sh\ncp /etc/fonts/fonts.conf $FONTCONFIG_FILE")
	u.want(0, "default: installed", "screen", "install", "-y")
	if said := u.want(0, "running", "screen", "status"); strings.Contains(said, "fonts") {
		t.Error(said)
	}
}

func TestOnUbuntuTheSnapIsNeitherInstalledNorUsed(t *testing.T) {
	u := newUser(t, "geometry: 640x480\n")
	bare := rig.BareMachine(t)
	write := func(path, text string) { rig.Check(t, os.WriteFile(path, []byte(text), 0o700)) }
	write(bare+"/snap", "#!/bin/sh\nexit 21")
	rig.Check(t, os.Symlink("snap", bare+"/chromium"))
	write(bare+"/chromium-browser", "#!/bin/sh\nexec /snap/bin/chromium \"$@\"")
	write(u.file("os-release"), "ID=ubuntu\nID_LIKE=debian\n")
	write(u.file("on-ubuntu"), `#!/bin/sh
		exec unshare --mount sh -c 'mount --bind ~/os-release /etc/os-release && PATH=`+bare+` exec "$@"' sh `+u.binary+` "$@"`)
	u.binary = u.file("on-ubuntu")
	// The pretended install must bring no Chrome, even if this machine has one.
	rig.Output(t, exec.Command("touch", bare+"/google-chrome", bare+"/google-chrome-stable"))

	const advice = "apt-get install -y ./google-chrome-stable_current_"
	u.want(1, advice, "screen", "status")
	if said := u.want(1, advice, "screen", "install", "-y"); !strings.Contains(said, " xfwm4 ") || strings.Contains(said, " chromium") {
		t.Errorf("want the desktop installed without chromium, got %s", said)
	}
	u.serve("up", "--install")
	u.await("default", live, advice)
	if _, err := u.dialDevTools("default"); err == nil || !strings.Contains(err.Error(), "browser_failed") || !strings.Contains(err.Error(), advice) {
		t.Errorf("the browser answered %v", err)
	}
}
