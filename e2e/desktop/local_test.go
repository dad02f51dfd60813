package desktop_test

import (
	"errors"
	"fmt"
	"image"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
)

const xvnc = `^\S*(Xvnc|Xtigervnc) `

func TestLifeOfADesktop(t *testing.T) {
	u := newUser(t, "screens:\n  default: {geometry: 900X640}\n")
	u.serve("serve")
	u.want(1, `"state":"off"`, "screen", "status", "--json")
	u.expect(503, "screen_off", "agent", "GET default/capture", "")
	u.want(1, "the screen is off", "screen", "exec", "default", "--", "true")
	u.wantNoProcess()

	var starts sync.WaitGroup
	for range 3 {
		starts.Go(func() {
			if code, said := u.run("screen", "start"); code != 0 {
				t.Error(said)
			}
		})
	}
	u.expect(200, live, "control", "POST default/start", "")
	starts.Wait()
	first := u.only(xvnc)
	wantPrivate(u, first)

	before := u.relay
	before.Kill()
	u.serve("serve")
	if size := rig.DecodePNG(t, u.expect(200, "PNG", "agent", "GET default/capture", "")).Rect.Size(); size != image.Pt(900, 640) || u.only(xvnc) != first {
		t.Fatalf("a new relay shows %v, from another Xvnc or of another size", size)
	}
	u.want(7, "us\n", "screen", "exec", "default", "--", "sh", "-c", "setxkbmap -query | grep layout; exit 7")
	u.want(0, "/screens/default/#token=", "up")

	u.sh("default", `setsid env -i sh -c 'trap "" TERM; while sleep 1; do :; done' "$HOME" >/dev/null 2>&1 &`)
	u.expect(200, "human", "control", "POST default/takeover", "")
	u.want(1, "a human has control", "screen", "stop")
	u.expect(423, "human_has_control", "control", "POST default/stop", "")
	u.want(0, "running", "screen", "status")
	u.want(0, "off", "screen", "stop", "--force")
	u.wantNoProcess()
	u.await("default", off, `"holder":"agent"`, `"state":"offline"`)
	if log := before.Output() + u.relay.Output(); strings.Contains(log, "screen is offline") {
		t.Errorf("the relay warned of a desktop that was meant to be off: %s", log)
	}
}

// wantPrivate checks that Xvnc is open to its user alone.
func wantPrivate(u *user, pid int) {
	if info, err := os.Stat(filepath.Join(u.state, "screens/default/rfb.sock")); err != nil || info.Mode().Perm() != 0o600 {
		u.t.Errorf("rfb.sock: %v, %v", info, err)
	}
	tcp := rig.Output(u.t, exec.Command("sh", "-c", "cat /proc/net/tcp*"))
	files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	for _, file := range files {
		target, _ := os.Readlink(file)
		if inode, socket := strings.CutPrefix(target, "socket:["); socket && strings.Contains(tcp, " "+strings.Trim(inode, "]")+" 1 ") {
			u.t.Error("Xvnc has a TCP socket")
		}
	}
	u.want(1, "unable to open display", "screen", "exec", "default", "--", "env", "XAUTHORITY=/dev/null", "xdpyinfo")
}

func TestCrashes(t *testing.T) {
	u := newUser(t, "screens: {misspelt: {run: no-such-program}}")
	u.want(1, `run: exec: "no-such-program"`, "screen", "start", "misspelt")
	u.wantNoProcess()
	u.serve("serve")
	u.want(0, "running", "screen", "start", "extra", "--geometry=640x480")
	u.await("extra", live, `"width":640`)
	if log := u.relay.Output(); strings.Contains(log, "screen is offline") {
		t.Errorf("the relay warned of a desktop that was starting: %s", log)
	}

	rig.Check(t, syscall.Kill(u.only(xvnc), syscall.SIGKILL))
	u.await("extra", off, "Xvnc ended")
	rig.Eventually(t, "a warning", func() bool { return strings.Contains(u.relay.Output(), `WARN msg="screen is offline" screen=extra`) })
	u.expect(200, live, "control", "POST extra/start", "")

	rig.Check(t, syscall.Kill(u.only("^screenrelay desktop-keeper"), syscall.SIGKILL))
	u.await("extra", off)
	u.expect(200, off, "control", "POST extra/stop", "")
	u.wantNoProcess()
}

func TestAStopFindsAKeeperWhoseStarterWasKilled(t *testing.T) {
	u := newUser(t, "")
	starter := u.command("screen", "start")
	rig.Check(t, starter.Start())
	keeper := 0
	for began := time.Now(); keeper == 0; { // with no pause, to catch it before it has done anything
		if time.Since(began) > rig.Patience {
			t.Fatal("no keeper was started")
		}
		for keeper = range u.matching("^screenrelay desktop-keeper") {
			break
		}
	}
	rig.Check(t, errors.Join(syscall.Kill(keeper, syscall.SIGSTOP), starter.Process.Kill()))
	_ = starter.Wait()
	time.AfterFunc(time.Second, func() { _ = syscall.Kill(keeper, syscall.SIGCONT) })
	u.want(0, "off", "screen", "stop")
	rig.Eventually(t, "the keeper to end", func() bool { return len(u.processes()) == 0 })
}

func TestTheDockAndTheAgentShareABrowserThatRemembers(t *testing.T) {
	u := newUser(t, `screens: {default: {geometry: 900x640, browser_flags: ["--user-agent=it's $mine", --lang=en],
  run: [sh, -c, 'xprop -root _NET_CLIENT_LIST >>started; kill 0']}}`)
	var signedIn, recognised atomic.Bool
	site := rig.StartSite(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch _, err := r.Cookie("login"); r.URL.Path {
		case "/login":
			http.SetCookie(w, &http.Cookie{Name: "login", Value: "yes"}) // for the session only
			http.Redirect(w, r, "/welcome", http.StatusFound)
		case "/welcome":
			signedIn.Store(err == nil && r.UserAgent() == "it's $mine")
		case "/again":
			recognised.Store(err == nil)
		}
	}))
	u.serve("up")
	rig.Eventually(t, "a link", func() bool { return strings.Contains(u.relay.Output(), u.url+"/screens/default/#token=") })

	u.expect(200, "", "agent", "POST default/actions", `{"actions": [{"action": "left_click", "coordinate": [77, 618]}]}`)
	u.focus("default", "--class chromium")
	u.devTools("default", "Target.createTarget", `{"url": "`+site+`/login"}`)
	rig.Eventually(t, "the login", signedIn.Load)
	if windows := u.sh("default", "xprop -root _NET_CLIENT_LIST"); strings.Count(windows, "0x") != 2 {
		t.Errorf("want the dock and one browser, got %v", windows)
	}
	if open := u.matching("--remote-debugging-port"); len(open) > 0 {
		t.Errorf("%v have a DevTools port", open)
	}

	t.Log("a link opens in that browser, and leaves the agent's way to it alone")
	u.sh("default", `sh "$SCREENRELAY_DESKTOP/browser" '`+site+`/link'`)
	rig.Eventually(t, "the link's tab", func() bool { return strings.Contains(u.devTools("default", "Target.getTargets", "{}"), "/link") })

	t.Log("the desktop of an earlier version, whose browser has a port, is told apart")
	record := filepath.Join(u.state, "screens/default/desktop.json")
	text, err := os.ReadFile(record)
	rig.Check(t, err)
	rig.Check(t, os.WriteFile(record+".old", []byte(strings.Replace(string(text), `"devtools"`, `"unknown"`, 1)), 0o600))
	rig.Check(t, os.Rename(record+".old", record))
	if _, err := u.dialDevTools("default"); err == nil || !strings.Contains(err.Error(), "stop the screen and start it again") {
		t.Errorf("its browser answered %v", err)
	}

	u.expect(200, off, "control", "POST default/stop", "")
	u.wantNoProcess()
	u.expect(200, live, "control", "POST default/start", "")
	u.wantDrawn("the dock's Browser", image.Rect(60, 610, 84, 626))
	u.expect(200, "url", "agent", "POST default/actions", `{"actions": [{"action": "open_browser"}]}`)
	u.wantDrawn("the browser's tabs", image.Rect(50, 15, 120, 25))
	u.devTools("default", "Target.createTarget", `{"url": "`+site+`/again"}`)
	rig.Eventually(t, "the login to be remembered", recognised.Load)
	if started, _ := os.ReadFile(u.file("started")); strings.Count(string(started), "window id") != 2 {
		t.Errorf("want `run` to have seen the dock once at each start, got %q", started)
	}
}

func TestIdleStopAndAutoStart(t *testing.T) {
	const idle = 1200 * time.Millisecond
	u := newUser(t, "geometry: 640x480\nscreens:\n  eager: {auto_start: yes}\n  greedy: {auto_start: yes, min_free_memory_mb: 999999999}\n  default: {idle_stop_minutes: 0.02}\n")
	u.serve("serve")
	u.expect(503, "low_memory", "agent", "GET greedy/capture", "")
	u.await("greedy", `"state":"refused"`, "min_free_memory_mb")
	u.expect(503, "screen_unreachable", "watch", "GET eager/thumbnail", "")
	u.wantNoProcess()
	u.expect(200, "PNG", "agent", "GET eager/capture", "")
	u.want(0, "running", "screen", "start", "eager", "--min-free-memory-mb=999999999")

	u.expect(200, "human", "control", "POST default/takeover", "")
	u.expect(200, live, "control", "POST default/start", "")
	time.Sleep(2 * idle)
	u.want(0, "running", "screen", "status")
	u.expect(200, "agent", "control", "POST default/handback", "")
	u.expect(200, "url", "agent", "POST default/help", `{"reason": "a login"}`)
	time.Sleep(2 * idle)
	u.want(0, "running", "screen", "status")
	u.expect(200, "", "agent", "DELETE default/help", "")
	u.await("default", off, "idle_stopped")
	u.await("default/history", `"type":"desktop.started"`, `"type":"desktop.stopped","screen":"default","cause":"idle_stopped"`)

	u.relay.Kill()
	u.serve("serve")
	u.expect(200, "PNG", "agent", "GET default/capture", "")
	u.expect(200, off, "control", "POST default/stop", "")
	u.expect(503, "screen_off", "agent", "GET default/capture", "")
}

func TestInstall(t *testing.T) {
	u := newUser(t, "")
	bare := rig.BareMachine(t)
	u.env = append(u.env, "PATH="+bare)
	u.want(1, "not_installed", "screen", "status")
	u.want(1, "screenrelay screen install default", "up")
	line := u.want(1, "nothing was installed", "screen", "install")
	if !strings.Contains(line, " chromium") || strings.Contains(line, "was asked") || regexp.MustCompile(` xfce4\s`).MatchString(line) {
		t.Errorf("unanswered, it printed %q", line)
	}
	rig.Check(t, os.WriteFile(bare+"/broken", nil, 0o600))
	u.want(1, "no mirror", "screen", "install", "-y")
	rig.Check(t, os.Remove(bare+"/broken"))
	agreed := u.command("screen", "install")
	agreed.Stdin = strings.NewReader("Y\r\n")
	if said := rig.Output(t, agreed); said != "default: installed\n" {
		t.Errorf("it printed %q", said)
	}
	u.want(0, "already installed", "screen", "install")
}

func TestAsAServiceAccount(t *testing.T) {
	u := newUser(t, "")
	u.env = append(u.env, "SHELL=/usr/sbin/nologin")
	u.becomeNobody()
	u.want(0, "running", "screen", "start")
	if said := u.sh("default", "id -u; xdpyinfo | grep dimensions"); strings.HasPrefix(said, "0") || !strings.Contains(said, "1440x900") {
		t.Errorf("the desktop says %q", said)
	}
	u.sh("default", "xdotool mousemove 25 878 click 1") // the dock's Terminal
	u.focus("default", "--name Terminal")
	u.sh("default", `xdotool type 'touch ~/typed'; xdotool key Return`)
	rig.Retry(t, "the terminal's shell", func() error { _, err := os.Stat(u.file("typed")); return err })
	u.want(0, "off", "screen", "stop")
	u.wantNoProcess()
}

func TestStopKnowsItsDesktops(t *testing.T) {
	u := newUser(t, "screens:\n  shopper: {}\n  desk: {source: 'unix:none'}")
	u.want(1, "the screen is off", "screen", "exec", "shoper", "--", "true") // which makes its folder
	u.want(1, `shoper: no desktop has this name; the desktops are ["default" "shopper"]`, "screen", "stop", "shoper")
	u.want(0, "shopper: off", "screen", "stop", "shopper")
	u.want(0, "default: off", "screen", "stop")
}
