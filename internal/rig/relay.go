package rig

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/screenrelay/screenrelay/client"
)

var binary struct {
	sync.Mutex
	path string
}

// Binary builds screenrelay, once for each process, and returns its path.
func Binary(tb TB) string {
	tb.Helper()
	NeedsPrograms(tb)
	binary.Lock()
	defer binary.Unlock()
	if binary.path == "" {
		// go build leaves an up-to-date file alone, so test packages can share it.
		path := filepath.Join(Root(tb), "bin", "screenrelay")
		build := exec.Command("go", "build", "-buildvcs=false", "-o", path, "./cmd/screenrelay")
		build.Dir, build.Env = Root(tb), append(os.Environ(), "CGO_ENABLED=0")
		defer LockDir(tb, filepath.Dir(path))()
		Output(tb, build)
		binary.path = path
	}
	return binary.path
}

// Relay is a running `screenrelay serve`.
type Relay struct {
	*Process
	URL      string // such as http://127.0.0.1:41234
	StateDir string
	Roots    *x509.CertPool // what Client trusts, if not the machine's authorities

	tb   TB
	args []string
}

var servingURL = regexp.MustCompile(`msg=serving .*url="?(https?://[^\s"/]+)[\s"/]`)

// StartRelay runs `screenrelay serve` with the flags, such as "--screen",
// "desk="+x.Source(), on a new state directory and a free port.
func StartRelay(tb TB, args ...string) *Relay {
	tb.Helper()
	return StartRelayIn(tb, Dir(tb), args...)
}

// StartRelayIn is StartRelay on a state directory of the caller's.
func StartRelayIn(tb TB, stateDir string, args ...string) *Relay {
	tb.Helper()
	r := &Relay{StateDir: stateDir, tb: tb, args: args}
	r.serve("127.0.0.1:0")
	return r
}

func (r *Relay) serve(addr string) {
	r.tb.Helper()
	r.Process = Start(r.tb, r.Command(append([]string{"serve", "--listen", addr}, r.args...)...))
	Eventually(r.tb, "the relay to serve", func() bool {
		select {
		case <-r.Exited():
			r.tb.Fatalf("screenrelay serve exited with code %d", r.ExitCode())
		default:
		}
		return servingURL.MatchString(r.Output())
	})
	r.URL = servingURL.FindStringSubmatch(r.Output())[1]
}

// Restart kills the relay, if it still runs, and starts it again with the same state and port.
func (r *Relay) Restart() {
	r.tb.Helper()
	r.Kill()
	r.serve(strings.TrimPrefix(r.URL, "http://"))
}

// Command prepares a screenrelay command that uses the relay's state directory.
func (r *Relay) Command(args ...string) *exec.Cmd {
	r.tb.Helper()
	return exec.Command(Binary(r.tb), append([]string{args[0], "--state-dir", r.StateDir}, args[1:]...)...)
}

// Token makes a token for the role, with any further flags of `screenrelay token`.
func (r *Relay) Token(role string, args ...string) string {
	r.tb.Helper()
	return strings.TrimSpace(Output(r.tb, r.Command(append([]string{"token", "--role", role}, args...)...)))
}

// RFBURL returns the WebSocket address at which a stock viewer reaches the screen.
func (r *Relay) RFBURL(screen, token string) string {
	return "ws" + strings.TrimPrefix(r.URL, "http") + "/api/v1/screens/" + screen + "/rfb?token=" + token
}

// ViewerSocket returns the path of the screen's viewer.sock.
func (r *Relay) ViewerSocket(screen string) string {
	return filepath.Join(r.StateDir, "screens", screen, "viewer.sock")
}

// Client calls the relay from the caller's network namespace, on a new connection each time.
func (r *Relay) Client(token string) client.Client {
	inNetwork := besideCaller()
	dial := func(_ context.Context, network, addr string) (conn net.Conn, err error) {
		err = inNetwork(func() (err error) { conn, err = net.Dial(network, addr); return err })
		return conn, err
	}
	transport := &http.Transport{DialContext: dial, DisableKeepAlives: true, TLSClientConfig: &tls.Config{RootCAs: r.Roots}}
	return client.Client{URL: r.URL, Token: token, HTTP: &http.Client{Transport: transport}}
}

// Refusal returns the relay's refusal that err holds, which is zero for any other outcome.
func Refusal(err error) client.Error {
	refusal, _ := errors.AsType[client.Error](err)
	return refusal
}

// Get fetches a path, such as /metrics, and fails on a refusal.
func (r *Relay) Get(path, token string) []byte {
	r.tb.Helper()
	answer, err := r.Client(token).Open(context.Background(), http.MethodGet, path, nil)
	if err != nil {
		r.tb.Fatalf("GET %s: %v", path, err)
	}
	defer answer.Close()
	body, err := io.ReadAll(answer)
	Check(r.tb, err)
	return body
}
