package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"strings"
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

// call makes a request on a connection of its own. It takes the relay's Unix socket, which unlike
// a port cannot pass to another program while the relay is down. A refusal is an client.Error.
func (s *testbed) call(method, path, token, body string) ([]byte, error) {
	request, err := http.NewRequest(method, "http://localhost"+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		return unixsock.Dial(ctx, filepath.Join(s.relay.StateDir, "api.sock"))
	}
	local := http.Client{Timeout: rig.Patience, Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true}}
	response, err := local.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode == http.StatusOK {
		return answer, err
	}
	problem := client.Error{Message: response.Status}
	_ = json.Unmarshal(answer, &problem) // else the status must do
	return nil, problem
}

func decoded[T any](answer []byte, err error) (value T, _ error) {
	if err == nil {
		err = json.Unmarshal(answer, &value)
	}
	return value, err
}

// code is that of a refusal, and empty for any other outcome.
func code(err error) string {
	problem, _ := errors.AsType[client.Error](err)
	return problem.Code
}

type screenState struct {
	Viewers   int
	Freshness struct{ State, Error string }
	Lease     client.Lease
}

func (s *testbed) stateOf(screen string) screenState {
	state, err := decoded[screenState](s.call(http.MethodGet, "/api/v1/screens/"+screen, s.watch, ""))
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
	body := fmt.Sprintf(`{"viewer": %q, "reason": %[1]q, "private": %t}`, viewer, private)
	return decoded[client.Lease](s.call(http.MethodPost, desk+"/takeover", s.control, body))
}

func (s *testbed) handBack(viewer string) (client.Lease, error) {
	return decoded[client.Lease](s.call(http.MethodPost, desk+"/handback", s.control, fmt.Sprintf(`{"viewer": %q}`, viewer)))
}

// mustHandBack tries again while the screen cannot be cleared, as a person would.
func (s *testbed) mustHandBack(viewer string) {
	rig.Retry(s, "a hand-back", func() error {
		_, err := s.handBack(viewer)
		return err
	})
}

func (s *testbed) capture() ([]byte, error) {
	return s.call(http.MethodGet, desk+"/capture", s.agent, "")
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
