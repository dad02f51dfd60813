package desktop_test

import (
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// scriptsPage puts in its title the characters that it draws as it does one that no font has.
const scriptsPage = `<meta charset="utf-8"><script>
const drawn = (text) => {
  const canvas = document.createElement("canvas"), pen = canvas.getContext("2d");
  pen.font = "40px sans-serif";
  pen.fillText(text, 10, 60);
  return canvas.toDataURL();
};
const boxes = [..."语語あ한🧾عאकঅਕકକகకಕകකกກកကሀაա\u{10FFFE}"].filter((text) => drawn(text) === drawn("\u{10FFFD}"));
document.title = "boxes: " + boxes.map((text) => text.codePointAt(0).toString(16)) + ".";
</script>`

func TestACopyOfARunningDesktopHasItsOwnBrowser(t *testing.T) {
	original := newUser(t, "geometry: 640x480\n")
	chromium, err := exec.LookPath("chromium")
	rig.Check(t, err)
	rig.Check(t, os.WriteFile(original.file("chromium"), []byte("#!/bin/sh\nexec unshare --net "+chromium+` "$@"`), 0o700))
	original.env = append(original.env, "PATH="+original.home+":"+os.Getenv("PATH"))
	original.serve("up")
	original.await("default", live)

	t.Log("the browser shows the web's scripts")
	original.devTools("default", "Target.createTarget", `{"url": "data:text/html,`+url.PathEscape(scriptsPage)+`"}`)
	title := regexp.MustCompile(`"title":"boxes: (.*?)\."`)
	var boxes []string
	rig.Eventually(t, "the page", func() bool {
		boxes = title.FindStringSubmatch(original.devTools("default", "Target.getTargets", "{}"))
		return boxes != nil
	})
	if boxes[1] != "10fffe" {
		t.Errorf("these are boxes: %s; want only the last, which is no character", boxes[1])
	}

	copied := *original
	copied.state, copied.tokens = original.file("copy"), map[string]string{}
	copied.env = append(slices.Clip(original.env), "SCREENRELAY_STATE_DIR="+copied.state)
	_ = exec.Command("cp", "-a", original.state, copied.state).Run() // it minds that the browser's files come and go
	t.Cleanup(func() { copied.run("screen", "stop") })
	copied.want(1, "off", "screen", "status")
	copied.want(0, "off", "screen", "stop")
	copied.serve("up")
	copied.await("default", live)
	copied.devTools("default", "Browser.getVersion", "{}")
	browserOf := func(u *user) (pid int) {
		lock, err := os.Readlink(filepath.Join(u.state, "screens/default/browser-profile/SingletonLock"))
		rig.Check(t, err)
		_, err = fmt.Sscan(lock[strings.LastIndexByte(lock, '-')+1:], &pid)
		rig.Check(t, err)
		return pid
	}
	first, crashed := browserOf(original), browserOf(&copied)
	if first == crashed {
		t.Fatal("the two share a browser")
	}

	t.Log("after a crash the dock starts it, though its lock names the other's, which Chromium would kill")
	rig.Check(t, syscall.Kill(crashed, syscall.SIGKILL))
	copied.sh("default", fmt.Sprintf(`cd "$SCREENRELAY_DESKTOP/browser-profile"; ln -sfn "$(uname -n)-%d" SingletonLock`, first))
	rig.Eventually(t, "its keeper to end", func() bool { return len(copied.matching("browser-keeper "+copied.state)) == 0 })
	copied.sh("default", `sh "$SCREENRELAY_DESKTOP/browser" >/dev/null 2>&1 &`)
	copied.focus("default", "--class chromium")
	copied.want(0, "off", "screen", "stop")
	if original.devTools("default", "Browser.getVersion", "{}"); browserOf(original) != first {
		t.Error("the original's browser was ended")
	}
}

func TestADesktopStartsRightAfterItsDirectoryIsMoved(t *testing.T) {
	u := newUser(t, "geometry: 640x480\n")
	u.want(0, "running", "screen", "start")
	old := u.only(xvnc)
	rig.Check(t, os.Rename(u.state, u.file("moved")))
	u.state = u.file("moved")
	u.env = append(u.env, "SCREENRELAY_STATE_DIR="+u.state)
	u.want(0, "running", "screen", "start")
	rig.Eventually(t, "the old desktop to end", func() bool { return u.matching(xvnc)[old] == "" })
	_, err := os.Stat(filepath.Join(u.state, "screens/default/rfb.sock"))
	rig.Check(t, err)
}
