// Package desktop_test runs the real binary with real desktops, on this machine and in sandboxes.
package desktop_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

// A user has a home with a state directory and a settings file, and perhaps a relay running.
type user struct {
	t           *testing.T
	home, state string
	env         []string
	binary      string
	account     []string     // a command that runs the binary, as another user perhaps
	network     *rig.Network // of its relay; nil for the test's own

	relay  *rig.Process
	url    string
	tokens map[string]string
}

// newUser's state directory is too long for a socket, and awkward for a shell.
func newUser(t *testing.T, settings string) *user {
	t.Parallel()
	u := &user{t: t, home: rig.Dir(t), binary: rig.Binary(t), tokens: map[string]string{}}
	u.state = filepath.Join(u.home, "the bot's $state, "+strings.Repeat("long", 25))
	u.env = []string{"HOME=" + u.home, "PATH=" + os.Getenv("PATH"), "SCREENRELAY_STATE_DIR=" + u.state, "SCREENRELAY_CONFIG=" + u.file("config.yaml")}
	u.configure(settings)
	t.Cleanup(func() {
		screens, _ := os.ReadDir(filepath.Join(u.state, "screens"))
		for _, screen := range screens {
			u.run("screen", "stop", "--force", screen.Name())
		}
	})
	return u
}

// becomeNobody gives up root.
func (u *user) becomeNobody() {
	const nobody = 65534
	if os.Geteuid() == 0 {
		rig.Output(u.t, exec.Command("cp", u.binary, u.home))
		rig.Check(u.t, os.Chown(u.home, nobody, nobody))
		u.binary, u.account = u.file("screenrelay"), strings.Fields("setpriv --reuid 65534 --regid 65534 --clear-groups --pdeathsig keep")
	}
}

func (u *user) file(name string) string { return filepath.Join(u.home, name) }

func (u *user) configure(settings string) {
	rig.Check(u.t, os.WriteFile(u.file("config.yaml"), []byte("listen: 127.0.0.1:0\nmin_free_memory_mb: 1\n"+settings), 0o644))
}

func (u *user) command(args ...string) *exec.Cmd {
	argv := slices.Concat(u.account, []string{u.binary}, args)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env, cmd.Dir = u.env, "/"
	return cmd
}

func (u *user) run(args ...string) (code int, said string) {
	cmd := u.command(args...)
	out, _ := cmd.CombinedOutput()
	return cmd.ProcessState.ExitCode(), string(out)
}

// want runs a command, and checks its exit code and a part of what it prints.
func (u *user) want(code int, text string, args ...string) string {
	u.t.Helper()
	got, said := u.run(args...)
	if got != code || !strings.Contains(said, text) {
		u.t.Fatalf("%v: exit code %d, %q; want %d, %q", args, got, said, code, text)
	}
	return said
}

func (u *user) sh(screen, script string) string {
	u.t.Helper()
	return strings.TrimSpace(rig.Output(u.t, u.command("screen", "exec", screen, "--", "sh", "-c", script)))
}

// focus waits for a window. xdotool fails if another closes while it searches.
func (u *user) focus(screen, search string) {
	u.t.Helper()
	u.sh(screen, "timeout 40 sh -c 'until xdotool search --onlyvisible "+search+" windowactivate --sync; do sleep 0.1; done'")
}

var servingURL = regexp.MustCompile(`msg=serving url=(\S+)\n`)

// serve runs `serve` or `up`.
func (u *user) serve(args ...string) {
	u.t.Helper()
	start := func() { u.relay = rig.Start(u.t, u.command(args...)) }
	if u.network != nil {
		u.network.Do(start)
	} else {
		start()
	}
	rig.Eventually(u.t, "the relay", func() bool { return servingURL.MatchString(u.relay.Output()) })
	u.url = servingURL.FindStringSubmatch(u.relay.Output())[1]
}

func (u *user) token(role string) string {
	if u.tokens[role] == "" {
		u.tokens[role] = strings.TrimSpace(u.want(0, "", "token", "--role", role))
	}
	return u.tokens[role]
}

func (u *user) dial(ctx context.Context, network, address string) (net.Conn, error) {
	if u.network != nil {
		return u.network.Dial(ctx, network, address)
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}

func (u *user) api(role string) client.Client {
	return client.Client{URL: u.url, Token: u.token(role), HTTP: &http.Client{Transport: &http.Transport{DialContext: u.dial, DisableKeepAlives: true}}}
}

// call makes a request such as "POST default/start". The answer to a refused one is its code and message.
func (u *user) call(role, route, body string) (status int, answer []byte) {
	u.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	var payload any
	if body != "" {
		payload = json.RawMessage(body)
	}
	stream, err := u.api(role).Open(u.t.Context(), method, "/api/v1/screens/"+path, payload)
	if refusal := rig.Refusal(err); refusal.Status != 0 {
		return refusal.Status, []byte(refusal.Code + ": " + refusal.Message)
	}
	rig.Check(u.t, err)
	defer stream.Close()
	answer, err = io.ReadAll(stream)
	rig.Check(u.t, err)
	return http.StatusOK, answer
}

func (u *user) expect(status int, text, role, route, body string) []byte {
	u.t.Helper()
	got, answer := u.call(role, route, body)
	if got != status || !bytes.Contains(answer, []byte(text)) {
		u.t.Fatalf("%s: %d %.400q; want %d %q", route, got, answer, status, text)
	}
	return answer
}

// await waits until a screen's state has all the texts.
func (u *user) await(screen string, texts ...string) {
	u.t.Helper()
	rig.Retry(u.t, fmt.Sprint(texts), func() error {
		_, state := u.call("watch", "GET "+screen, "")
		for _, text := range texts {
			if !bytes.Contains(state, []byte(text)) {
				return errors.New(string(state))
			}
		}
		return nil
	})
}

const live, off = `"state":"live"`, `"state":"off"`

func (u *user) dialDevTools(screen string) (*websocket.Conn, error) {
	address := "ws" + strings.TrimPrefix(u.url, "http") + "/api/v1/screens/" + screen + "/cdp"
	socket, response, err := (&websocket.Dialer{NetDialContext: u.dial, HandshakeTimeout: rig.Patience}).Dial(address, http.Header{"Authorization": {"Bearer " + u.token("agent")}})
	if err != nil && response != nil {
		why, _ := io.ReadAll(response.Body)
		return nil, fmt.Errorf("%w: %s", err, why)
	}
	return socket, err
}

// devTools makes one call to the screen's browser, as the agent.
func (u *user) devTools(screen, method, params string) string {
	u.t.Helper()
	socket, err := u.dialDevTools(screen)
	rig.Check(u.t, err)
	defer socket.Close()
	rig.Check(u.t, socket.WriteJSON(map[string]any{"id": 1, "method": method, "params": json.RawMessage(params)}))
	_, answer, err := socket.ReadMessage()
	rig.Check(u.t, err)
	return string(answer)
}

// processes returns the command lines, by pid, of all but the relay that has the user's home in its environment
// or its arguments.
func (u *user) processes() map[int]string {
	found := map[int]string{}
	dirs, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range dirs {
		pid, _ := strconv.Atoi(filepath.Base(dir))
		command, _ := os.ReadFile(dir + "/cmdline")
		environment, _ := os.ReadFile(dir + "/environ")
		if strings.Contains(string(command)+string(environment), u.home) && (u.relay == nil || pid != u.relay.PID()) {
			found[pid] = strings.ReplaceAll(string(command), "\x00", " ")
		}
	}
	return found
}

func (u *user) matching(pattern string) map[int]string {
	all, wanted := u.processes(), regexp.MustCompile(pattern)
	maps.DeleteFunc(all, func(_ int, command string) bool { return !wanted.MatchString(command) })
	return all
}

// only returns the one process of the user's whose command line matches.
func (u *user) only(pattern string) int {
	u.t.Helper()
	all := u.matching(pattern)
	if len(all) != 1 {
		u.t.Fatalf("want one process like %s, got %v", pattern, all)
	}
	return slices.Collect(maps.Keys(all))[0]
}

func (u *user) wantNoProcess() {
	u.t.Helper()
	if left := u.processes(); len(left) > 0 {
		u.t.Fatalf("still running: %v", left)
	}
}
