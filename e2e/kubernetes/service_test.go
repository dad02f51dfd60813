package kubernetes

import (
	"fmt"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/contract"
)

const (
	screensNamespace = "screenrelay-screens"
	inScreens        = "/api/v1/namespaces/" + screensNamespace + "/"
	siteURL          = "http://" + nodeIP + ":8000"
	alice            = "alice_" // which neither a label nor a pod's name can hold
)

func deployed(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join(rig.Root(t), "deploy", name))
	rig.Check(t, err)
	return string(text)
}

// A service is deploy/kubernetes-screens.yaml at work.
type service struct {
	*node
	relay              *container
	admin, bot, person client.Client
}

func deploy(t *testing.T) *service {
	rig.Binary(t)
	s := &service{node: startNode(startCluster(t), "1500m")} // the relay and two screens
	s.addVolume("state", "20Gi")
	s.addVolume("profile", "2Gi")
	s.create(deployed(t, "kubernetes-screens.yaml"))
	s.relay = s.container("screenrelay-")
	anyone := client.Client{URL: "http://127.0.0.1:6080", HTTP: &http.Client{Transport: &http.Transport{DialContext: s.network.Dial, DisableKeepAlives: true}}}
	var document []byte
	rig.Retry(t, "the relay", func() (err error) {
		document, err = anyone.OpenAPI(t.Context())
		return err
	})
	promised, err := contract.Read(document)
	rig.Check(t, err)
	as := func(role string) client.Client {
		token := strings.TrimSpace(rig.Output(t, s.relay.command("token", "--role", role)))
		return client.Client{URL: anyone.URL, Token: token, HTTP: &http.Client{Transport: promised.Transport(t, anyone.HTTP.Transport)}}
	}
	s.admin, s.bot, s.person = as("admin"), as("agent"), as("control")
	return s
}

// serveSite sends a browser on to a page that tells whether it has signed in.
func (s *service) serveSite() {
	site := http.NewServeMux()
	site.HandleFunc("/sign-in", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "user", Value: "alice", MaxAge: 3600})
		http.Redirect(w, r, "/account", http.StatusFound)
	})
	site.HandleFunc("/account", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, map[bool]string{true: "/welcome", false: "/stranger"}[len(r.Cookies()) > 0], http.StatusFound)
	})
	site.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "a page") })
	s.network.Do(func() {
		listener, err := net.Listen("tcp", strings.TrimPrefix(siteURL, "http://"))
		rig.Check(s.t, err)
		s.t.Cleanup(func() { listener.Close() })
		go func() { _ = http.Serve(listener, site) }()
	})
}

func (s *service) visit(screen, path, wantPath string) {
	s.t.Helper()
	outcome, err := s.bot.Screen(screen).Act(s.t.Context(), client.Batch{Actions: client.Actions{{Action: "open_url", URL: siteURL + path}}})
	rig.Check(s.t, err)
	if got := outcome.Results[0].URL; got != siteURL+wantPath {
		s.t.Fatalf("%s led to %s, want %s", path, got, wantPath)
	}
}

func (s *service) createScreen(request client.NewScreen) {
	s.t.Helper()
	request.Geometry = "640x480"
	state, err := s.admin.CreateScreen(s.t.Context(), request)
	rig.Check(s.t, err)
	if state.Width != 640 || state.Desktop.Backend != "kubernetes" || state.Desktop.State != client.DesktopRunning {
		s.t.Fatalf("created %+v", state)
	}
}

func (s *service) refused(err error, code string, words ...string) {
	s.t.Helper()
	refusal := rig.Refusal(err)
	s.t.Log(refusal.Status, refusal.Code, refusal.Message)
	if refusal.Code != code || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(refusal.Message, word) }) {
		s.t.Fatalf("got %s: %v; want %s with %q", refusal.Code, err, code, words)
	}
}

// objects returns the names of all that the relay has the right to make.
func (s *service) objects() []string {
	return slices.Concat(s.names(inScreens+"pods"), s.names(inScreens+"secrets"), s.names(inScreens+"persistentvolumeclaims"))
}

func (s *service) waitForObjects(want []string) {
	s.t.Helper()
	rig.Retry(s.t, "the namespace to be as it was", func() error {
		if got := s.objects(); !slices.Equal(got, want) {
			return fmt.Errorf("it has %q, want %q", got, want)
		}
		return nil
	})
}

// refusesToCreate also sees that the refusal waits for none of the relay's timeouts, and leaves nothing.
func (s *service) refusesToCreate(code string, words ...string) {
	s.t.Helper()
	before, began := s.objects(), time.Now()
	_, err := s.admin.CreateScreen(s.t.Context(), client.NewScreen{Name: "refused"})
	if s.refused(err, code, words...); time.Since(began) > 15*time.Second {
		s.t.Errorf("the refusal took %v", time.Since(began))
	}
	s.waitForObjects(before)
}

// likeBobs returns a pod like bob's, with some other labels, which no scheduler takes up.
func (s *service) likeBobs(name string, labels object) object {
	var bobs struct {
		Metadata struct{ Labels, Annotations object }
		Spec     object
	}
	s.call(http.MethodGet, s.container("screen-bob-").pod.path(), nil, &bobs)
	maps.Copy(bobs.Metadata.Labels, labels)
	bobs.Spec["nodeName"], bobs.Spec["schedulerName"] = "", "nobody"
	metadata := object{"name": name, "labels": bobs.Metadata.Labels, "annotations": bobs.Metadata.Annotations}
	return object{"metadata": metadata, "spec": bobs.Spec}
}

func (s *service) waitForState(screen, what string, holds func(client.State) bool) {
	s.t.Helper()
	rig.Retry(s.t, screen+" "+what, func() error {
		if state, err := s.person.Screen(screen).State(s.t.Context()); err != nil || !holds(state) {
			return fmt.Errorf("it is %+v (%v)", state, err) //nolint:errorlint // may be nil
		}
		return nil
	})
}

func (s *service) waitForCrash(screen, words string) {
	s.t.Helper()
	s.waitForState(screen, "to tell of its end", func(state client.State) bool {
		return state.Freshness.State != "live" && state.Desktop.Code == "crashed" && strings.Contains(state.Desktop.Message, words)
	})
}
