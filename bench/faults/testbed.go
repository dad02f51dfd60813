package main

import (
	"context"
	"image"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/unixsock"
)

const (
	screenName = "desk"
	desk       = "/api/v1/screens/" + screenName
)

// A testbed is an Xvnc, a relay for it, and a token of each role.
type testbed struct {
	*run
	xvnc                           *rig.Xvnc
	relay                          *rig.Relay
	watch, control, agent, metrics string
	timedOut                       atomic.Int64 // handshakes
}

func (r *run) newTestbed(size image.Point, flags ...string) *testbed {
	return r.newTestbedIn(rig.Dir(r), size, flags...)
}

func (r *run) newTestbedIn(stateDir string, size image.Point, flags ...string) *testbed {
	s := &testbed{run: r, xvnc: rig.StartXvnc(r, rig.XvncOptions{Size: size})}
	s.xvnc.HideCursor()
	s.relay = rig.StartRelayIn(r, stateDir, append(flags, "--pprof", "--display", s.xvnc.Name, "--screen", screenName+"="+s.xvnc.Source())...)
	s.watch, s.control, s.agent, s.metrics = s.relay.Token("watch"), s.relay.Token("control"), s.relay.Token("agent"), s.relay.Token("metrics")
	s.await("live")
	return s
}

// as calls the relay with a token, on a new connection each time. It takes the relay's Unix socket, which unlike
// a port cannot pass to another program while the relay is down.
func (s *testbed) as(token string) client.Client {
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		return unixsock.Dial(ctx, filepath.Join(s.relay.StateDir, "api.sock"))
	}
	local := &http.Client{Timeout: rig.Patience, Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true}}
	return client.Client{URL: "http://localhost", Token: token, HTTP: local}
}

// call is for the routes that package client lacks.
func (s *testbed) call(method, path, token string) ([]byte, error) {
	answer, err := s.as(token).Open(context.Background(), method, path, nil)
	if err != nil {
		return nil, err
	}
	defer answer.Close()
	return io.ReadAll(answer)
}

// code is that of a refusal, and empty for any other outcome.
func code(err error) string { return rig.Refusal(err).Code }

func (s *testbed) stateOf(screen string) client.State {
	state, err := s.as(s.watch).Screen(screen).State(context.Background())
	rig.Check(s, err)
	return state
}

func (s *testbed) lease() client.Lease { return s.stateOf(screenName).Lease }

// await returns how long the screen took to reach a state of freshness.
func (s *testbed) await(freshness string) time.Duration {
	began := time.Now()
	rig.Eventually(s, "the screen to be "+freshness, func() bool { return s.stateOf(screenName).Freshness.State == freshness })
	return time.Since(began)
}

func (s *testbed) takeOver(viewer string, private bool) (client.Lease, error) {
	return s.as(s.control).Screen(screenName).TakeOver(context.Background(), client.Takeover{Viewer: viewer, Reason: viewer, Private: private})
}

func (s *testbed) handBack(viewer string) (client.Lease, error) {
	return s.as(s.control).Screen(screenName).HandBack(context.Background(), client.Handback{Viewer: viewer})
}

// mustHandBack tries again while the screen cannot be cleared, as a person would.
func (s *testbed) mustHandBack(viewer string) {
	rig.Retry(s, "a hand-back", func() error {
		_, err := s.handBack(viewer)
		return err
	})
}

func (s *testbed) capture() ([]byte, error) {
	return s.call(http.MethodGet, desk+"/capture", s.agent)
}

// repeat calls step in the background, with a pause after each call, until stop or the end of the trial.
func (r *run) repeat(pause time.Duration, step func()) (stop func()) {
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			step()
			select {
			case <-stopping:
				return
			case <-time.After(pause):
			}
		}
	}()
	stop = sync.OnceFunc(func() {
		close(stopping)
		<-stopped
	})
	r.Cleanup(stop)
	return stop
}
