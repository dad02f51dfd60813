package kubernetes

import (
	"fmt"
	"io"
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

// TestScreensInPods is one story, since a control plane takes seconds to start.
func TestScreensInPods(t *testing.T) {
	s := deploy(t)
	s.serveSite()
	s.refusesBadPodFiles()

	s.createScreen(client.NewScreen{Name: alice, Profile: "alice"})
	s.createScreen(client.NewScreen{Name: "bob"})
	s.refusesWhenFull()
	s.visit(alice, "/sign-in", "/welcome")
	s.keepsPodsApart()
	s.findsPodsAfterACrash()
	s.noticesARestartedContainer()
	s.replacesAnEvictedPod()
	s.leavesNothing()
	s.namesAMissingRight()
}

func deploy(t *testing.T) *service {
	rig.Binary(t)
	s := &service{node: startNode(startCluster(t), "1500m")} // the relay and two screens
	s.addVolume("state", "20Gi")
	s.addVolume("profile", "2Gi")
	s.create(deployed(t, "kubernetes-screens.yaml"))
	s.relay = s.container("screenrelay-")
	transport := &http.Transport{DialContext: s.network.Dial, DisableKeepAlives: true}
	as := func(role string) client.Client {
		token := strings.TrimSpace(rig.Output(t, s.relay.command("token", "--role", role)))
		return client.Client{URL: "http://127.0.0.1:6080", Token: token, HTTP: &http.Client{Transport: transport}}
	}
	rig.Retry(t, "the relay", func() error {
		_, err := client.Client{URL: "http://127.0.0.1:6080", HTTP: &http.Client{Transport: transport}}.Health(t.Context())
		return err
	})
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

func (s *service) refusesBadPodFiles() {
	settings := s.relay.mounts["/etc/screenrelay"]
	good, err := os.ReadFile(settings + "/pod.yaml")
	rig.Check(s.t, err)
	for _, c := range []struct{ from, to, code, cause string }{
		{"kind: Pod", "kind: Deployment", "bad_placement", `pod.yaml: the document at line 1: its kind is "Deployment"`},
		{"imagePullPolicy", "imagePulPolicy", "start_failed", `unknown field "spec.containers[0].imagePulPolicy"`},
		{"allowPrivilegeEscalation: false", "allowPrivilegeEscalation: true", "start_failed", `violates PodSecurity "restricted`},
		{"screenrelay-desktop", "misspelt", "start_failed", "cannot pull its image: misspelt: not found"},
	} {
		write(s.t, settings, "pod.yaml", strings.Replace(string(good), c.from, c.to, 1))
		s.refusesToCreate(c.code, c.cause)
	}
	write(s.t, settings, "pod.yaml", string(good))
}

func (s *service) refusesWhenFull() {
	s.refusesToCreate("host_full", "Insufficient cpu")
	s.create(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: two, namespace: ` + screensNamespace + `}, spec: {hard: {pods: 2}}}`)
	rig.Eventually(s.t, "the quota to count", func() bool {
		var quota struct{ Status struct{ Used object } }
		s.call(http.MethodGet, inScreens+"resourcequotas/two", nil, &quota)
		return quota.Status.Used["pods"] == "2"
	})
	s.refusesToCreate("host_full", "exceeded quota: two")
	s.call(http.MethodDelete, inScreens+"resourcequotas/two", nil, nil)
}

func (s *service) keepsPodsApart() {
	_, err := s.bot.Screen(alice).PutFile(s.t.Context(), "alices.txt", strings.NewReader("hers"))
	rig.Check(s.t, err)
	_, err = s.bot.Screen("bob").PutFile(s.t.Context(), "bobs.txt", strings.NewReader("his"))
	rig.Check(s.t, err)
	const look = `id -u; ls "$SCREENRELAY_FILES"; ls -d /state /var/run/secrets /var/lib/screenrelay-profile 2>/dev/null; true`
	if got := rig.Output(s.t, s.relay.command("screen", "exec", "bob", "--", "sh", "-c", look)); got != "1000\nbobs.txt\n" {
		s.t.Errorf("a program on bob's desktop finds %q", got)
	}
}

// findsPodsAfterACrash kills the relay during a takeover.
func (s *service) findsPodsAfterACrash() {
	ctx, before := s.t.Context(), s.objects()
	_, err := s.person.Screen("bob").TakeOver(ctx, client.Takeover{})
	rig.Check(s.t, err)
	s.copyPod("orphan", nil)
	s.copyPod("foreign", object{"screenrelay/instance": "another"})
	rig.Check(s.t, os.Remove(s.relay.mounts["/state"]+"/screens/bob/pod-address.json")) // as if the pod had a new address
	s.relay.kill()

	s.waitForObjects(append([]string{"foreign"}, before...))
	s.call(http.MethodDelete, inScreens+"pods/foreign", nil, nil)
	s.waitForState("bob", "to be live", func(state client.State) bool { return state.Freshness.State == "live" && state.Lease.Holder == "human" })
	_, err = s.bot.Screen("bob").Capture(ctx, client.View{})
	s.refused(err, "human_has_control")
	s.refused(s.admin.Screen("bob").Delete(ctx, client.Deletion{}), "human_has_control")
	_, err = s.person.Screen("bob").HandBack(ctx, client.Handback{})
	rig.Check(s.t, err)
	_, err = s.bot.Screen("bob").Capture(ctx, client.View{})
	rig.Check(s.t, err)
	_, err = s.bot.Screen("bob").Act(ctx, client.Batch{Actions: client.Actions{{Action: "left_click", Coordinate: []float64{123, 45}}}})
	rig.Check(s.t, err)
	if got := rig.Output(s.t, s.relay.command("screen", "exec", "bob", "--", "xdotool", "getmouselocation")); !strings.HasPrefix(got, "x:123 y:45 ") {
		s.t.Errorf("the pointer in the pod is at %q", got)
	}
}

// copyPod makes a pod like bob's, with some other labels, which no scheduler takes up.
func (s *service) copyPod(name string, labels object) {
	var bobs struct {
		Metadata struct{ Labels, Annotations object }
		Spec     object
	}
	s.call(http.MethodGet, s.container("screen-bob-").pod.path(), nil, &bobs)
	maps.Copy(bobs.Metadata.Labels, labels)
	bobs.Spec["nodeName"], bobs.Spec["schedulerName"] = "", "nobody"
	metadata := object{"name": name, "labels": bobs.Metadata.Labels, "annotations": bobs.Metadata.Annotations}
	s.call(http.MethodPost, inScreens+"pods", object{"metadata": metadata, "spec": bobs.Spec}, nil)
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

func (s *service) noticesARestartedContainer() {
	s.container("screen-bob-").kill()
	s.waitForCrash("bob", "container was started again (Error, status 137)")
	file, err := s.bot.Screen("bob").GetFile(s.t.Context(), "bobs.txt")
	rig.Check(s.t, err)
	defer file.Close()
	if text, _ := io.ReadAll(file); string(text) != "his" {
		s.t.Errorf("bob's file holds %q", text)
	}
}

// replacesAnEvictedPod evicts it during a private takeover, whose file can then not be erased but is gone all the same.
func (s *service) replacesAnEvictedPod() {
	ctx, person, evicted := s.t.Context(), s.person.Screen(alice), s.container("screen-alice-").pod
	_, err := person.TakeOver(ctx, client.Takeover{Private: true})
	rig.Check(s.t, err)
	_, err = person.PutFile(ctx, "passport.txt", strings.NewReader("private"))
	rig.Check(s.t, err)
	s.call(http.MethodPost, evicted.path()+"/eviction", object{"apiVersion": "policy/v1", "kind": "Eviction", "metadata": object{"name": evicted.Metadata.Name}}, nil)
	s.waitForCrash(alice, "its files are lost")
	_, err = s.bot.Screen(alice).Capture(ctx, client.View{})
	s.refused(err, "human_has_control")
	_, err = person.HandBack(ctx, client.Handback{})
	rig.Check(s.t, err)
	_, err = s.bot.Screen(alice).Files(ctx)
	s.refused(err, "sandbox_failed", evicted.Metadata.Name, "its files are lost")
	_, err = s.bot.Screen(alice).Capture(ctx, client.View{})
	rig.Check(s.t, err)
	s.visit(alice, "/account", "/welcome")
}

func (s *service) leavesNothing() {
	for _, screen := range []string{alice, "bob"} {
		rig.Check(s.t, s.admin.Screen(screen).Delete(s.t.Context(), client.Deletion{}))
	}
	if left := s.objects(); len(left) != 1 || !strings.HasPrefix(left[0], "profile-alice-") {
		s.t.Errorf("the deleted screens left %q, want only the saved profile", left)
	}
	rig.Check(s.t, s.admin.DeleteProfile(s.t.Context(), "alice"))
	s.waitForObjects(nil)
	for _, folder := range []string{"screens", "profiles"} {
		if left, _ := filepath.Glob(filepath.Join(s.relay.mounts["/state"], folder, "*")); len(left) > 0 {
			s.t.Errorf("the state directory still has %q", left)
		}
	}
}

func (s *service) namesAMissingRight() {
	s.call(http.MethodDelete, "/apis/rbac.authorization.k8s.io/v1/namespaces/"+screensNamespace+"/rolebindings/screenrelay", nil, nil)
	s.refusesToCreate("start_failed", `"system:serviceaccount:screenrelay:screenrelay" cannot `, "the Role in deploy/kubernetes-screens.yaml")
}
