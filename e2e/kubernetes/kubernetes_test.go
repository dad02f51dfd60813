package kubernetes

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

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

func (s *service) refusesBadPodFiles() {
	settings := s.relay.mounts["/etc/screenrelay"]
	good, err := os.ReadFile(settings + "/pod.yaml")
	rig.Check(s.t, err)
	for _, c := range []struct{ from, to, code, cause string }{
		{"kind: Pod", "kind: Deployment", "bad_placement", `pod.yaml: the document at line 1: its kind is "Deployment"`},
		{"imagePullPolicy", "imagePulPolicy", "start_failed", `unknown field "spec.containers[0].imagePulPolicy"`},
		{"fsGroup: 1000", `fsGroup: "1000"`, "start_failed", "fsGroup of type int64"},
		{"  namespace: " + screensNamespace + "\n", "", "start_failed", "metadata.namespace"},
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
		return strings.Contains(fmt.Sprint(s.try(http.MethodPost, inScreens+"pods?dryRun=All", s.likeBobs("trial", nil), nil)), "exceeded quota")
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
	s.call(http.MethodPost, inScreens+"pods", s.likeBobs("orphan", nil), nil)
	s.call(http.MethodPost, inScreens+"pods", s.likeBobs("foreign", object{"screenrelay/instance": "another"}), nil)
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

func (s *service) noticesARestartedContainer() {
	rig.Output(s.t, s.relay.command("screen", "exec", "bob", "--", "sh", "-c", "touch ~/notes"))
	s.container("screen-bob-").kill()
	s.waitForCrash("bob", "container was started again (Error, status 137)")
	file, err := s.bot.Screen("bob").GetFile(s.t.Context(), "bobs.txt")
	rig.Check(s.t, err)
	defer file.Close()
	if text, _ := io.ReadAll(file); string(text) != "his" {
		s.t.Errorf("bob's file holds %q", text)
	}
	if _, err := os.Stat(s.container("screen-bob-").mounts["/home/bot"] + "/notes"); err != nil {
		s.t.Errorf("bob's home is no volume of the pod's, which would last and count against its limit: %v", err)
	}
}

// replacesAnEvictedPod drains the node during a private takeover, whose file can then not be erased but is gone all the same.
func (s *service) replacesAnEvictedPod() {
	ctx, person, evicted := s.t.Context(), s.person.Screen(alice), s.container("screen-alice-").pod
	_, err := person.TakeOver(ctx, client.Takeover{Private: true})
	rig.Check(s.t, err)
	_, err = person.PutFile(ctx, "passport.txt", strings.NewReader("private"))
	rig.Check(s.t, err)
	cordon := func(on bool) {
		s.call(http.MethodPatch, "/api/v1/nodes/node", object{"spec": object{"unschedulable": on}}, nil)
	}
	cordon(true)
	s.call(http.MethodPost, evicted.path()+"/eviction", object{"apiVersion": "policy/v1", "kind": "Eviction", "metadata": object{"name": evicted.Metadata.Name}}, nil)
	s.waitForCrash(alice, "its files are lost")
	_, err = s.bot.Screen(alice).Capture(ctx, client.View{})
	s.refused(err, "human_has_control")
	_, err = person.HandBack(ctx, client.Handback{})
	rig.Check(s.t, err)
	_, err = s.bot.Screen(alice).Files(ctx)
	s.refused(err, "sandbox_failed", evicted.Metadata.Name, "its files are lost")
	_, err = s.bot.Screen(alice).Capture(ctx, client.View{})
	s.refused(err, "host_full", "unschedulable")
	cordon(false)
	rig.Retry(s.t, "a new pod", func() error {
		_, err := s.bot.Screen(alice).Capture(ctx, client.View{})
		return err
	})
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
	const account = "system:serviceaccount:screenrelay:screenrelay"
	s.call(http.MethodDelete, "/apis/rbac.authorization.k8s.io/v1/namespaces/"+screensNamespace+"/rolebindings/screenrelay", nil, nil)
	rig.Eventually(s.t, "the right to end", func() bool {
		var review struct{ Status struct{ Allowed bool } }
		question := object{"user": account, "resourceAttributes": object{"namespace": screensNamespace, "verb": "create", "resource": "pods"}}
		s.call(http.MethodPost, "/apis/authorization.k8s.io/v1/subjectaccessreviews", object{"spec": question}, &review)
		return !review.Status.Allowed
	})
	s.refusesToCreate("start_failed", account+`" cannot create`, "the Role in deploy/kubernetes-screens.yaml")
}
