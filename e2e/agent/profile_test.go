package agent_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/gorilla/websocket"
	"github.com/prometheus/procfs"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// browserProfile is the user data directory of a Chromium that the relay starts.
type browserProfile string

// pid reads the browser's own lock, a link to HOST-PID. It is 0 if there is none.
func (p browserProfile) pid() int {
	lock, _ := os.Readlink(filepath.Join(string(p), "SingletonLock"))
	pid, _ := strconv.Atoi(lock[strings.LastIndexByte(lock, '-')+1:])
	return pid
}

func (p browserProfile) quitAfter(t *testing.T) {
	t.Cleanup(func() { end(t, p.pid(), syscall.SIGINT) })
}

// end signals a process that is not our child, and waits until it is gone.
func end(t *testing.T, pid int, signal syscall.Signal) {
	if pid > 0 && syscall.Kill(pid, signal) == nil {
		rig.Eventually(t, "the process to end", func() bool { stat := statOf(pid); return stat.PID == 0 || stat.State == "Z" })
	}
}

func statOf(pid int) (stat procfs.ProcStat) {
	if process, err := procfs.NewProc(pid); err == nil {
		stat, _ = process.Stat()
	}
	return stat
}

// litter leaves in the profile what a crash on another host would, and a copy that did not keep links and sockets.
func (p browserProfile) litter(t *testing.T) {
	file := func(name string) string { return filepath.Join(string(p), name) }
	for _, name := range []string{"Default", "SingletonSocket/folder", "devtools.sock/folder"} {
		rig.Check(t, os.MkdirAll(file(name), 0o700))
	}
	for name, text := range map[string]string{
		"SingletonCookie": "1", "DevToolsActivePort": "1\n/devtools/browser/gone", "devtools.lock": "", "screenrelay.lock": "",
		"Default/Preferences": `{"profile": {"exit_`, "Local State": `{"browser`, "Last Version": "999.0.0.0",
	} {
		rig.Check(t, os.WriteFile(file(name), []byte(text), 0o600))
	}
	rig.Check(t, os.Symlink("another-host-1", file("SingletonLock")))
}

func TestABrowserOutOfReachIsRefusedWithTheCause(t *testing.T) {
	profile := rig.Dir(t)
	d := newDesk(t, "--browser-profile", profile)
	rig.Eventually(t, "the screen", func() bool { return d.state().Freshness.State == "live" })
	plain := rig.Start(t, exec.Command("sh", "-c", "sleep 300; :", "--user-data-dir="+profile))
	rig.Check(t, os.Symlink(fmt.Sprint("host-", plain.PID()), profile+"/SingletonLock"))
	header := http.Header{"Authorization": {"Bearer " + d.agent}}
	_, response, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(d.relay.URL, "http")+screenPath+"/cdp", header)
	if response == nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	why, _ := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusServiceUnavailable || !strings.Contains(string(why), "browser_failed") || !strings.Contains(string(why), fmt.Sprint("process ", plain.PID())) {
		t.Errorf("got %s %s", response.Status, why)
	}
}

// newBrowserDesk is newDesk with a browser, which the first DevTools session starts.
func newBrowserDesk(t *testing.T) *desk {
	profile := rig.Dir(t)
	d := newDesk(t, "--browser-profile", profile)
	browserProfile(profile).quitAfter(t)
	return d
}
