package kube

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/statedir"
	"github.com/screenrelay/screenrelay/internal/atomicfile"
	"github.com/screenrelay/screenrelay/internal/rig"
)

// A script is an API server in the states that a real one cannot quickly be put in. It has no socket, so time can be faked.
type script struct {
	pods    string // in JSON
	down    bool
	busy    int      // how many calls it puts off
	changes []string // each call but a GET
}

func (s *script) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	switch {
	case s.down:
		return nil, errors.New("it is down")
	case s.busy > 0:
		s.busy--
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(http.StatusTooManyRequests)
	case r.Method != http.MethodGet:
		s.changes = append(s.changes, r.Method+" "+strings.TrimPrefix(r.URL.Path, "/api/v1/namespaces/n/"))
		fmt.Fprint(w, "{}")
	default:
		fmt.Fprintf(w, `{"items": [%s]}`, s.pods)
	}
	return w.Result(), nil
}

// screenWithPod returns a screen whose pod is named p, and the pod's end of their link.
func screenWithPod(t *testing.T, server *script) (Screen, end) {
	dir := statedir.Dir(t.TempDir())
	cluster := &Cluster{url: "https://cluster", tokenFile: os.DevNull, namespace: "n", http: &http.Client{Transport: server}}
	s := Screen{Name: "desk", Dir: dir.Screen("desk"), PodFile: podFile(t, plainPod), cluster: cluster}
	relay, pod := newLink()
	rig.Check(t, os.MkdirAll(s.Dir, 0o700))
	rig.Check(t, atomicfile.ReplaceJSON(s.file(noteFile), note{"n", "p", relay}))
	return s, pod
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestALostLinkIsNotALostPod(t *testing.T) {
	server := &script{pods: `{"metadata": {"name": "p"}, "status": {"podIP": "127.0.0.1", "containerStatuses": [{"state": {"running": {}}}]}}`}
	s, pod := screenWithPod(t, server)
	listener := greet(t, pod)
	defer func(usual string) { port = usual }(port)
	_, port, _ = net.SplitHostPort(listener.Addr().String())
	rig.Check(t, s.Ensure(t.Context()))

	server.down = true
	if got := heard(s.Dial(t.Context())); got != "hello" {
		t.Errorf("without the API server, the pod said %q", got)
	}
	listener.Close()
	for _, server.down = range []bool{true, false} {
		err := s.Ensure(t.Context())
		wantError(t, err, "the pod p does not answer at "+listener.Addr().String())
		if _, absent := errors.AsType[*Absence](err); absent || len(server.changes) > 0 {
			t.Errorf("with the API server down %v, the pod was given up: %q", server.down, server.changes)
		}
	}
}

func TestAPodOnADeadNodeIsNotCalledErased(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := &script{busy: 2, pods: `{"metadata": {"name": "p", "deletionTimestamp": "` + time.Now().Add(30*time.Second).Format(time.RFC3339) + `"}}`}
		s, _ := screenWithPod(t, server)
		began := time.Now()
		wantError(t, s.Erase(t.Context()), "kubectl delete pod --force -n n p")
		if waited := time.Since(began); waited < 30*time.Second || waited > time.Minute {
			t.Errorf("it waited %v", waited)
		}
		server.pods, server.changes = "", nil
		rig.Check(t, s.Erase(t.Context()))
		rig.Check(t, s.Erase(t.Context()))
		if got := fmt.Sprint(server.changes); got != "[DELETE pods/p DELETE secrets/p]" {
			t.Errorf("the next tries called %s", got)
		}
	})
}

func TestAPodThatNeverRunsIsRemoved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := &script{pods: `{"spec": {"nodeName": "slow"}}`}
		s, _ := screenWithPod(t, server)
		rig.Check(t, s.forget())
		ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
		defer cancel()
		wantError(t, s.Ensure(ctx), "still waits on the node slow")
		if got := fmt.Sprint(server.changes); !regexp.MustCompile(`^\[POST pods POST secrets DELETE pods/screen-desk-\w+ DELETE secrets/\S+]$`).MatchString(got) {
			t.Errorf("it called %s", got)
		}
	})
}

func TestOnlyPodsOfNoScreenAreCollected(t *testing.T) {
	of := func(name, screen string) string {
		return fmt.Sprintf(`{"metadata": {"name": %q, "annotations": {"screenrelay/screen": %q}}}`, name, screen)
	}
	server := &script{pods: strings.Join([]string{of("p", "desk"), of("earlier", "desk"), of("unsure", "damaged"), of("left", "deleted")}, ",")}
	s, _ := screenWithPod(t, server)
	dir := statedir.Dir(filepath.Dir(filepath.Dir(s.Dir)))
	rig.Check(t, os.Mkdir(dir.Screen("damaged"), 0o700))
	rig.Check(t, os.WriteFile(filepath.Join(dir.Screen("damaged"), noteFile), []byte("{"), 0o600))
	deleted, err := s.cluster.collect(t.Context(), dir, "n")
	if wantError(t, err, "is damaged"); fmt.Sprint(deleted) != "[earlier left]" || len(server.changes) != 4 {
		t.Errorf("it deleted %q by %q", deleted, server.changes)
	}
}

func TestOutsideAClusterTheCauseIsNamed(t *testing.T) {
	_, err := openCluster("", "", t.TempDir())
	wantError(t, err, "run in a pod of the cluster")
	_, err = openCluster("cluster", "443", t.TempDir())
	wantError(t, err, "automountServiceAccountToken")
}
