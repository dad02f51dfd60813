package desktop_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// startSSH runs an sshd on loopback, whose sessions have a home of their own, and returns ssh's arguments for it.
func startSSH(u *user) (sshd *rig.Process, args string) {
	t, dir, addr := u.t, rig.Dir(u.t), rig.FreeAddr(u.t)
	_, port, _ := net.SplitHostPort(addr)
	rig.Output(t, exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", dir+"/key"))
	rig.Check(t, os.Mkdir(u.file("far"), 0o700))
	settings := fmt.Sprintf(`ListenAddress %s
		HostKey %[2]s/key
		AuthorizedKeysFile %[2]s/key.pub
		StrictModes no
		PidFile none
		AllowTcpForwarding no
		AllowStreamLocalForwarding no
		SetEnv HOME=%s
		ForceCommand printf 'a banner without an end'; exec $SSH_ORIGINAL_COMMAND`, addr, dir, u.file("far"))
	rig.Check(t, os.WriteFile(dir+"/config", []byte(settings), 0o600))
	sshd = rig.Start(t, rig.SSHD(t, "-D", "-e", "-f", dir+"/config"))
	rig.WaitListening(t, "tcp", addr)
	return sshd, fmt.Sprintf("-F none -i %[1]s/key -o UserKnownHostsFile=%[1]s/hosts -o StrictHostKeyChecking=accept-new -o LogLevel=error -p %s 127.0.0.1", dir, port)
}

// interrupt runs a command until a process that matches has come of it, and checks that this ends with the command.
func (u *user) interrupt(pattern string, args ...string) {
	runs := func() bool { return len(u.matching(pattern)) > 0 }
	cmd := u.command(args...)
	rig.Check(u.t, cmd.Start())
	rig.Eventually(u.t, pattern, runs)
	rig.Check(u.t, cmd.Process.Signal(os.Interrupt))
	_ = cmd.Wait() // it fails
	rig.Eventually(u.t, pattern+" to end", func() bool { return !runs() })
}

func TestOverSSH(t *testing.T) {
	u := newUser(t, "")
	sshd, args := startSSH(u)
	u.configure("geometry: 900x640\nscreens:\n  far:\n    backend: ssh\n    sandbox: " + args)
	u.serve("serve")
	u.await("far", off, `"backend":"ssh"`)
	if made, _ := os.ReadDir(u.file("far")); len(made) > 0 {
		t.Errorf("looking left %v in the sandbox", made)
	}
	u.expect(200, "PNG", "agent", "GET far/capture", "")
	if connection := u.sh("far", `tr '\0' '\n' </proc/`+fmt.Sprint(u.only(xvnc))+`/environ | grep SSH_CONNECTION`); !strings.Contains(connection, "127.0.0.1") {
		t.Errorf("Xvnc was not started over ssh: %q", connection)
	}

	const text = "Grüße, 世界"
	u.sh("far", `xterm -u8 -T sink -e sh -c 'stty raw; exec cat >~/typed' >/dev/null 2>&1 &`)
	u.focus("far", "--name sink")
	rig.Retry(t, "the terminal", func() error { _, err := os.Stat(u.file("far/typed")); return err })
	u.expect(200, "", "agent", "POST far/actions", `{"actions": [{"action": "type", "text": "`+text+`"}]}`)
	rig.Eventually(t, "the text", func() bool { typed, _ := os.ReadFile(u.file("far/typed")); return string(typed) == text })
	if version := u.devTools("far", "Browser.getVersion", "{}"); !strings.Contains(version, "Chrome/") {
		t.Errorf("the browser answered %s", version)
	}
	piped := u.command("screen", "exec", "far", "--", "sh", "-c", `cat; printf %s/ "$0" "$@"; exit 3`, `it's "$quoted" *`, "#336699", "\n\xff", "")
	piped.Stdin = strings.NewReader("in ")
	if out, _ := piped.Output(); string(out) != "in it's \"$quoted\" */#336699/\n\xff//" || piped.ProcessState.ExitCode() != 3 {
		t.Errorf("exec printed %q and %v", out, piped.ProcessState)
	}
	u.interrupt("^sleep 999", "screen", "exec", "far", "--", "sleep", "999")

	t.Log("a takeover settles once the browser in the sandbox has run the bot's command")
	bot, err := u.dialDevTools("far")
	rig.Check(t, err)
	defer bot.Close()
	const browser = `$(readlink "$SCREENRELAY_DESKTOP/browser-profile/SingletonLock" | sed 's/.*-//')`
	u.sh("far", "kill -STOP "+browser)
	rig.Check(t, bot.WriteJSON(map[string]any{"id": 1, "method": "Target.createTarget", "params": map[string]string{"url": "about:blank"}}))
	rig.Check(t, bot.WriteJSON(map[string]any{"id": 2, "method": "Page.enable", "sessionId": "none"}))
	_, _, err = bot.ReadMessage() // the keeper's refusal of the second
	rig.Check(t, err)
	u.expect(200, "human", "control", "POST far/takeover", "")
	u.sh("far", "sleep 0.3")
	u.expect(200, `"settling":true`, "control", "GET far", "")
	u.sh("far", "kill -CONT "+browser)
	u.await("far", `"settling":false`)
	u.expect(423, "human_has_control", "agent", "GET far/capture", "")
	here, _ := filepath.Glob(u.file("*/screens/far/*"))
	there, _ := filepath.Glob(u.file("far/.local/state/screenrelay/hosted/*/*"))
	for name, onHost := range map[string]bool{"/lease.json": true, "/rfb.sock": false, "/browser-profile": false} {
		if strings.Contains(fmt.Sprint(here), name) != onHost || strings.Contains(fmt.Sprint(there), name) == onHost {
			t.Errorf("%s is misplaced: the host has %v, and the sandbox %v", name, here, there)
		}
	}

	u.configure("") // a command finds the desktop where it was started
	u.want(0, "off", "screen", "stop", "far", "--force")
	u.await("far", off)
	sshd.Stop()
	u.expect(503, "Connection refused", "agent", "GET far/capture", "")
	u.await("far", `"state":"refused"`, "sandbox_failed")
	u.want(1, "Connection refused", "screen", "exec", "far", "--", "true")
	rig.Eventually(t, "nothing to run, there or here", func() bool { return len(u.processes()) == 0 })
}

func TestPlacement(t *testing.T) {
	u := newUser(t, "")
	programs := rig.Dir(t)
	for _, name := range []string{"docker", "apptainer"} {
		rig.Check(t, os.Symlink(u.file("refuser"), filepath.Join(programs, name)))
	}
	rig.Check(t, os.WriteFile(u.file("refuser"), []byte("#!/bin/sh\necho \"cannot ${0##*/} $*\" >&2; exit 1\n"), 0o700))
	u.env = append(u.env, "PATH="+programs+":"+os.Getenv("PATH"))
	for settings, want := range map[string]string{
		"backend: modal":                               "set `placement: gateway`",
		"backend: daytona\nplacement: terminal":        "set `placement: gateway`",
		"backend: vercel_sandbox":                      "set `placement: gateway`",
		"backend: dokcer\nsandbox: box":                "dokcer cannot host a display",
		"placement: terminal":                          "the backend is local",
		"sandbox: box":                                 "the backend is local",
		"backend: docker":                              "needs the setting `sandbox`",
		"backend: docker\nsandbox: -u bot box":         "cannot docker exec -i -u bot box sh",
		"backend: singularity\nsandbox: box":           "cannot apptainer exec instance://box sh",
		"backend: command\nsandbox: [no-such-box, -i]": "no-such-box",
		"backend: command\nsandbox: 'true'":            "must pass on standard input",
	} {
		u.configure(settings)
		u.want(1, want, "screen", "start")
		u.want(1, "refused", "screen", "status")
		u.wantNoProcess()
	}
	u.configure("backend: command\nsandbox: sh -c 'exec sleep 999'")
	u.interrupt("^sleep 999", "screen", "status")

	u.configure("")
	rig.Check(t, os.WriteFile(filepath.Join(u.state, "screens/default/managed.json"), []byte(`{"started": true, "place": {"backend": "docker", "prefix": ["docker"]}}`), 0o600))
	u.want(1, "cannot docker sh; the desktop was started there", "screen", "start")
	lease := filepath.Join(u.state, "screens/default/lease.json")
	rig.Check(t, os.WriteFile(lease, []byte(`{"holder": "human", "viewer_id": "ada", "epoch": 1}`), 0o600))
	u.want(1, "`screenrelay handback default --force`", "screen", "stop", "--force")
	if text, _ := os.ReadFile(lease); !strings.Contains(string(text), `"human"`) {
		t.Errorf("a stop that failed left the lease as %s", text)
	}
	rig.Check(t, os.Remove(filepath.Join(u.state, "screens/default/managed.json")))

	u.configure("backend: modal\nplacement: gateway")
	u.want(1, `"state":"off","backend":"local"`, "screen", "status", "--json")
	u.configure("screens:\n  default: {source: 'unix:none'}")
	u.want(1, "has a source", "screen", "start")
}
