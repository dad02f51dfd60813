package desktop_test

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

// newLandlord's screens may read its whole home, and so would see its state directory.
func newLandlord(t *testing.T) *user {
	u := newUser(t, "")
	u.configure(fmt.Sprintf("geometry: 900x640\ntemplates:\n  default: {read_only_paths: [%q]}\n  open: {isolate: false}\n", u.home))
	rig.Check(t, os.Chmod(u.home, 0o755))
	u.network, u.env = rig.NewNetwork(t), append(u.env, "API_KEY=of the relay")
	return u
}

func (u *user) create(name, profile string) {
	u.t.Helper()
	_, err := u.api("admin").CreateScreen(u.t.Context(), client.NewScreen{Name: name, Profile: profile})
	rig.Check(u.t, err)
}

// erase deletes a screen, and checks that its files are gone, and every process that was in its jail.
func (u *user) erase(name string) {
	u.t.Helper()
	jail := u.sh(name, "readlink /proc/self/ns/mnt")
	held, err := os.Open(processesIn(jail)[1]) // or its number could pass to another test's
	rig.Check(u.t, err)
	defer held.Close()
	rig.Check(u.t, u.api("admin").Screen(name).Delete(u.t.Context(), client.Deletion{}))
	files, _ := filepath.Glob(u.file("*/*/*" + name))
	if left := append(processesIn(jail), files...); len(left) > 0 {
		u.t.Errorf("%s has left %v", name, left)
	}
}

func processesIn(namespace string) []string {
	links, _ := filepath.Glob("/proc/[0-9]*/ns/mnt")
	return slices.DeleteFunc(links, func(link string) bool { target, _ := os.Readlink(link); return target != namespace })
}

// wantConfined looks around from inside a screen.
func (u *user) wantConfined(name string) {
	u.t.Helper()
	const script = `exec 2>/dev/null
		test -r "$0/config.yaml" || echo cannot read a path that was given
		for path in "$0/new" /usr/new /etc/new /new /run/screenrelay /proc/sys/kernel/hostname; do touch "$path" && echo wrote "$path"; done
		ls -A "$1"; ls -d /root /etc/shadow /etc/ssl/private /proc/1/fd/*[0-9] /proc/self/fd/99
		grep ^Cap /proc/self/status | grep -v '0\{16\}'
		grep -sl 'of the rela[y]' /proc/[0-9]*/environ
		grep -la 'serv[e].$' /proc/[0-9]*/cmdline
		test "$(id -u)" = 0 && echo is root
		touch ~/own /tmp/own /run/own /dev/shm/own "$SCREENRELAY_DESKTOP/own" || echo cannot write its own
		exit 7`
	if code, said := u.run("screen", "exec", name, "--", "sh", "-c", script, u.home, u.state); code != 7 || said != "" {
		u.t.Errorf("inside %s, with exit code %d: %s", name, code, said)
	}
}

func TestIsolatedUnderRoot(t *testing.T) {
	u := newLandlord(t)
	u.account = []string{"bash", "-c", `exec "$@" 99</`, "bash"} // a descriptor that the relay knows nothing of
	u.serve("serve")
	u.create("ada", "")
	u.wantConfined("ada")

	t.Log("a saved profile passes from a screen that is not isolated to one that is")
	_, err := u.api("admin").CreateScreen(t.Context(), client.NewScreen{Name: "eve", Template: "open", Profile: "saved"})
	rig.Check(t, err)
	const sign = `cd "$SCREENRELAY_DESKTOP/browser-profile" && id -u >>signed && cat signed`
	u.sh("eve", sign)
	rig.Check(t, u.api("admin").Screen("eve").Delete(t.Context(), client.Deletion{}))
	u.create("bob", "saved")
	if signed := u.sh("bob", sign); signed != "0\n65534" {
		t.Errorf("the profile has %q", signed)
	}

	t.Log("one has neither the other's files nor its display, even with the cookie, nor an abstract socket of the host's")
	display, cookie, _ := strings.Cut(u.sh("ada", `echo $DISPLAY; base64 "$XAUTHORITY"`), "\n")
	u.network.Do(func() {
		hosts, err := net.Listen("unix", "@host")
		rig.Check(t, err)
		t.Cleanup(func() { hosts.Close() })
	})
	if said := u.sh("bob", fmt.Sprintf(`exec 2>/dev/null; ls ~/own /tmp/own /run/own /dev/shm/own "$SCREENRELAY_DESKTOP/own"
		echo %s | base64 -d >/tmp/cookie; XAUTHORITY=/tmp/cookie xdpyinfo -display %s
		timeout 5 socat -u /dev/null ABSTRACT-LISTEN:/tmp/.X11-unix/X%s; test $? = 1 || echo took its socket
		socat -u /dev/null ABSTRACT-CONNECT:host && echo reached the host; true`, cookie, display, display[1:])); said != "" && (scopesSockets() || said != "reached the host") {
		t.Errorf("inside bob: %.300s", said)
	}

	t.Log("it outlives the relay, and is typed on, resized and measured")
	u.sh("ada", `xterm -u8 -T sink -e sh -c 'stty raw; exec cat >"$SCREENRELAY_FILES/typed"' >/dev/null 2>&1 &`)
	u.relay.Kill()
	u.serve("serve")
	u.focus("ada", "--name sink")
	u.sh("ada", `until test -e "$SCREENRELAY_FILES/typed"; do sleep 0.05; done`)
	u.expect(200, "", "agent", "POST ada/actions", `{"actions": [{"action": "type", "text": "Grüße, 世界"}]}`)
	rig.Eventually(t, "the text", func() bool { return u.sh("ada", `cat "$SCREENRELAY_FILES/typed"`) == "Grüße, 世界" })
	u.sh("ada", "xrandr -s 800x600")
	u.await("ada", live, `"width":800`)
	metrics, err := u.api("metrics").Open(t.Context(), "GET", "/metrics", nil)
	rig.Check(t, err)
	defer metrics.Close()
	if text, _ := io.ReadAll(metrics); !regexp.MustCompile(`desktop_memory_bytes\{screen="ada"\} \S+e\+0[78]`).Match(text) {
		t.Errorf("its memory is %s", regexp.MustCompile(`.*desktop_memory_bytes\{.*`).FindAll(text, -1))
	}

	t.Log("its links lead nowhere, and its folder works while it is off")
	u.want(0, "", "screen", "exec", "ada", "--", "sh", "-c", `cd "$SCREENRELAY_DESKTOP"; ln -s "$0/key" files/key; ln -sf "$0/key" desktop.log`, u.state)
	key := u.token("admin")
	u.expect(200, off, "control", "POST ada/stop", "")
	u.expect(404, "no_such_file", "agent", "GET ada/files/key", "")
	u.expect(200, "世界", "agent", "GET ada/files/typed", "")
	u.expect(200, "", "agent", "PUT ada/files/note", `"while off"`)
	u.erase("bob")
	u.wantNoProcess()
	u.want(1, "desktop.log", "screen", "exec", "ada", "--", "true")
	rig.Check(t, os.Remove(filepath.Join(u.state, "screens/ada/isolated/desktop/desktop.log")))
	if note := u.sh("ada", `cat "$SCREENRELAY_FILES/note"`); note != `"while off"` || u.token("admin") != key {
		t.Errorf("the note is %q", note)
	}

	t.Log("a killed bubblewrap does not hide it")
	rig.Check(t, syscall.Kill(u.only("bwrap .*/screens/ada/"), syscall.SIGKILL))
	u.erase("ada")
}

// scopesSockets reports whether the kernel is 6.12 or later, with Landlock.
func scopesSockets() bool {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	return errno == 0 && version >= 6
}

func TestIsolatedUnderAnOrdinaryUser(t *testing.T) {
	u := newLandlord(t)
	u.becomeNobody()
	var site *portal
	var signIn string
	var cookies sync.Map // by path
	u.network.Do(func() {
		site = startPortal(t)
		signIn = rig.StartSite(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if cookies.Store(r.URL.Path, r.Header.Get("Cookie")); r.URL.Path == "/login" {
				http.SetCookie(w, &http.Cookie{Name: "login", Value: "yes", MaxAge: 3600})
				http.Redirect(w, r, "/welcome", http.StatusFound)
			}
		}))
	})
	u.serve("serve")
	u.create("ada", "ada-s")
	u.wantConfined("ada")
	act := func(screen, actions string) {
		u.expect(200, "", "agent", "POST "+screen+"/actions", `{"actions": [`+actions+`]}`)
	}

	t.Log("the browser has its own sandbox, no port, and the file chooser")
	u.expect(200, "", "agent", "PUT ada/files/claim", `"a claim"`)
	act("ada", `{"action": "open_url", "url": "`+site.url+`/expenses"}, {"action": "left_click", "coordinate": [300, 400]}`)
	if flags := u.sh("ada", `cat /proc/[0-9]*/cmdline | grep -aoE -e '--(no-sandbo[x]|remote-debugging-p[a-z]+)' | sort -u`); flags != "--remote-debugging-pipe" {
		t.Errorf("the browser has %q", flags)
	}
	u.focus("ada", "--name ^Open.File")
	act("ada", `{"action": "key", "text": "ctrl+l"}, {"action": "type", "text": "claim\n"}`)
	rig.Eventually(t, "the upload", func() bool { _, arrived := site.received.Load("claim"); return arrived })

	t.Log("a private file goes with its takeover")
	u.expect(200, "", "control", "POST ada/takeover", `{"private": true}`)
	u.expect(200, `"private":true`, "control", "PUT ada/files/passport", `"secret"`)
	u.want(0, "", "handback", "ada", "--force")
	rig.Eventually(t, "the private file to go", func() bool { return u.sh("ada", `ls "$SCREENRELAY_FILES"`) == "claim" })

	t.Log("deleting ends a daemon, removes locked folders, and saves a new cookie")
	u.sh("ada", `setsid env -i sh -c 'trap "" TERM; while sleep 1; do :; done' >/dev/null 2>&1 &
		for top in ~ /profile; do mkdir -p $top/locked/in; chmod 0 $top/locked; done; chmod 500 ~`)
	u.expect(200, "PNG", "agent", "GET ada/capture", "")
	act("ada", `{"action": "open_url", "url": "`+signIn+`/login"}`)
	u.erase("ada")
	rig.Check(t, os.Symlink("elsewhere-1", filepath.Join(u.state, "profiles/ada-s/browser/SingletonLock")))
	u.create("again", "ada-s")
	act("again", `{"action": "open_url", "url": "`+signIn+`/again"}`)
	if cookie, _ := cookies.Load("/again"); cookie != "login=yes" {
		t.Errorf("the next screen sent the cookie %q", cookie)
	}
	u.erase("again")
	rig.Check(t, u.api("admin").DeleteProfile(t.Context(), "ada-s"))
	if _, err := os.Stat(filepath.Join(u.state, "profiles/ada-s")); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the profile is left: %v", err)
	}
}

func TestIsolationIsRefusedAndNeverDropped(t *testing.T) {
	u := newUser(t, "")
	const isolated = "screens:\n  default:\n    isolate: true\n    "
	refused := func(settings, want string) {
		t.Helper()
		u.configure(isolated + settings)
		if said := u.want(1, want, "screen", "start"); !strings.Contains(said, "or set `isolate: false`") {
			t.Errorf("%q names no way out", said)
		}
		u.wantNoProcess()
	}
	refused("backend: command\n    sandbox: env", "screens share the command sandbox")
	refused("read_only_paths: [/no/such/path]", "/no/such/path")
	refused(fmt.Sprintf("read_only_paths: [%q]", u.state), "is in the state directory")

	program := u.binary
	u.binary = u.file("limited") // the limit is that of a namespace of its own
	rig.Check(t, os.WriteFile(u.binary, []byte(`#!/bin/sh
		exec unshare --map-root-user sh -c 'echo 0 >/proc/sys/user/max_user_namespaces && exec "$@"' sh `+program+` "$@"`), 0o700))
	refused("", "user namespaces are disabled")

	u.binary, u.env = program, append(u.env, "PATH="+u.file("bin"))
	rig.Output(t, exec.Command("sh", "-c", `cp -rs /usr/bin "$0" && rm "$0/bwrap"`, u.file("bin")))
	refused("", "bubblewrap (bwrap) is not installed")
	u.want(1, "--no-install-recommends bubblewrap", "screen", "install")
}

func TestAProgramThatIsNotInViewIsNamed(t *testing.T) {
	u := newUser(t, "")
	u.becomeNobody()
	rig.Output(t, exec.Command("env", "-C", u.home, "sh", "-c", `cp -rs /usr/bin bin && mkdir opt && mv bin/chromium opt && rm -f bin/chromium-browser bin/google-chrome*`))
	u.network, u.env = rig.NewNetwork(t), append(u.env, "PATH="+u.file("bin")+":"+u.file("opt"))
	u.configure(fmt.Sprintf("templates:\n  default: {read_only_paths: [%[1]q], browser: true}\n  run: {read_only_paths: [%[1]q], run: [%q]}\n", u.file("bin"), u.file("opt/chromium")))
	u.serve("serve")
	for _, template := range []string{"default", "run"} {
		_, err := u.api("admin").CreateScreen(t.Context(), client.NewScreen{Template: template, Geometry: "640x480"})
		if said := rig.Refusal(err).Message; !strings.Contains(said, u.file("opt/chromium")) || !strings.Contains(said, "`read_only_paths`") {
			t.Errorf("%s: %v", template, err)
		}
	}
}
