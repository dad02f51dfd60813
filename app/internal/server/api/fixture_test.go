package api_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"io"
	"log/slog"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"go.uber.org/goleak"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/server"
	"github.com/screenrelay/screenrelay/app/internal/statedir"
	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const desk = "/api/v1/screens/desk"

// fixture is a whole relay in this process. Its screen "desk" is an Xvnc, and "other" is offline.
type fixture struct {
	*testing.T
	x    *rig.Xvnc
	dir  statedir.Dir
	url  string
	stop func()
}

type state struct {
	Name, Screen, Instance, Title string
	Width, Viewers                int
	Freshness                     struct {
		State, Error string
		ChangedAt    time.Time `json:"changed_at"`
	}
	Lease client.Lease
	Help  struct{ Reason string }
}

func start(t *testing.T, adjust ...func(*config.Config)) *fixture {
	t.Parallel()
	return serve(t, rig.StartXvnc(t, rig.XvncOptions{Size: image.Pt(1200, 600)}), adjust...)
}

// tokenless is a log that fails the test on anything like a token or a ticket.
type tokenless struct{ *testing.T }

var credential = regexp.MustCompile(`eyJ[\w-]{8}|ticket=`)

func (l tokenless) Write(line []byte) (int, error) {
	if credential.Match(line) {
		l.Errorf("a credential was logged: %s", line)
	}
	if bytes.Contains(line, []byte("level=DEBUG")) {
		return len(line), nil
	}
	return l.Output().Write(line)
}

func serve(t *testing.T, x *rig.Xvnc, adjust ...func(*config.Config)) *fixture {
	return serveIn(t, statedir.Dir(rig.Dir(t)), x, adjust...)
}

func serveIn(t *testing.T, dir statedir.Dir, x *rig.Xvnc, adjust ...func(*config.Config)) *fixture {
	f := &fixture{T: t, x: x, dir: dir}
	cfg := config.Default()
	cfg.StateDir, cfg.Listen, cfg.Pprof = string(f.dir), "127.0.0.1:0", true
	cfg.Screens = []config.Screen{{Name: "desk", Source: f.x.Source()}, {Name: "other", Source: f.x.Source() + ".none"}}
	for _, change := range adjust {
		change(&cfg)
	}
	ctx, cancel := context.WithCancel(context.Background())
	ready, ended := make(chan string), make(chan error, 1)
	go func() {
		ended <- server.Run(ctx, cfg, slog.New(slog.NewTextHandler(tokenless{t}, &slog.HandlerOptions{Level: slog.LevelDebug})), func(url string) { ready <- url })
	}()
	select {
	case f.url = <-ready:
	case err := <-ended:
		t.Fatal(err)
	}
	f.stop = sync.OnceFunc(func() { cancel(); rig.Check(t, <-ended) })
	t.Cleanup(f.stop)
	f.await("the screen to be live", func(s state) bool { return s.Freshness.State == "live" })
	return f
}

func (f *fixture) issue(g token.Grant) string {
	if g.Expires.IsZero() {
		g.Expires = time.Now().Add(time.Hour)
	}
	authority, err := token.NewAuthority(f.dir)
	rig.Check(f, err)
	text, err := authority.Issue(g)
	rig.Check(f, err)
	return text
}

func (f *fixture) token(role token.Role) string { return f.issue(token.Grant{Role: role}) }

// http is a client whose every call is held to the OpenAPI document.
func (f *fixture) http() *http.Client {
	return &http.Client{Timeout: rig.Patience, Transport: documented(f).Transport(f, &http.Transport{DisableKeepAlives: true})}
}

// open sends a request such as "GET /healthz".
func (f *fixture) open(route, bearer string, body io.Reader) *http.Response {
	f.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequest(method, f.url+path, body)
	rig.Check(f, err)
	if bearer != "" {
		request.Header.Set("Authorization", "Bearer "+bearer)
	}
	response, err := f.http().Do(request)
	rig.Check(f, err)
	f.Cleanup(func() { response.Body.Close() })
	return response
}

// outcome is "ok", or a refusal's status and code.
func outcome(response *http.Response) string {
	defer response.Body.Close()
	if response.StatusCode < 300 {
		return "ok"
	}
	var problem client.Error
	if err := json.NewDecoder(response.Body).Decode(&problem); err != nil || problem.Message == "" {
		return response.Status + " without a message"
	}
	return fmt.Sprint(response.StatusCode, " ", problem.Code)
}

func (f *fixture) expect(want, route, bearer, body string) {
	f.Helper()
	if got := outcome(f.open(route, bearer, strings.NewReader(body))); got != want {
		f.Errorf("%s %.80s: got %s, want %s", route, body, got, want)
	}
}

func call[T any](f *fixture, route, bearer, body string) (answer T) {
	f.Helper()
	response := f.open(route, bearer, strings.NewReader(body))
	if response.StatusCode != http.StatusOK {
		f.Fatalf("%s: %s", route, outcome(response))
	}
	rig.Check(f, json.NewDecoder(response.Body).Decode(&answer))
	return answer
}

func (f *fixture) state(role token.Role) state { return call[state](f, "GET "+desk, f.token(role), "") }

func (f *fixture) await(what string, holds func(state) bool) {
	f.Helper()
	rig.Eventually(f, what, func() bool { return holds(f.state(token.Watch)) })
}

func (f *fixture) tryConnect(path string, subprotocols ...string) (*websocket.Conn, string) {
	f.Helper()
	conn, response, err := (&websocket.Dialer{Subprotocols: subprotocols, HandshakeTimeout: rig.Patience}).Dial("ws"+strings.TrimPrefix(f.url, "http")+path, nil)
	if response == nil {
		f.Fatal(err)
	}
	documented(f).Check(f, response)
	if conn != nil {
		f.Cleanup(func() { conn.Close() })
	}
	return conn, outcome(response)
}

func (f *fixture) connect(path string) *websocket.Conn {
	f.Helper()
	conn, result := f.tryConnect(path)
	if conn == nil {
		f.Fatalf("%s: %s", path, result)
	}
	return conn
}

func (f *fixture) ticket(bearer string) string {
	return call[struct{ Ticket string }](f, "POST "+desk+"/ticket", bearer, "").Ticket
}

// ending reads until the relay ends the connection, and returns how it did.
func (f *fixture) ending(conn *websocket.Conn) string {
	rig.Check(f, conn.SetReadDeadline(time.Now().Add(rig.Patience)))
	for {
		if _, _, err := conn.ReadMessage(); err != nil {
			return err.Error()
		}
	}
}
