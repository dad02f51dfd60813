package kube

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/screenrelay/screenrelay/internal/rig"
)

const plainPod = "kind: Pod\nspec:\n  containers:\n    - {name: desk, image: desktop}\n"

func podFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "pod.yaml")
	rig.Check(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestBadPodFilesAreRefusedInWords(t *testing.T) {
	for text, want := range map[string]string{
		"":                                           "no document of `kind: Pod`",
		"a pod, please":                              "it is not a manifest",
		"kind: Pod\n\tspec: {}":                      "line 2: ",
		"kind: Pod\nkind: Pod":                       `"kind" already defined`,
		"kind: Pod\nspec: {containers: x}":           "spec.containers wants a list",
		"kind: Pod":                                  "needs one container",
		plainPod + "---\n" + plainPod:                "the document at line 6: ",
		plainPod + "  hostNetwork: true":             "reach each other",
		plainPod + "    - {name: proxy}":             "one named desktop",
		plainPod + "metadata: {labels: {tier: 1}}":   "metadata.labels wants text",
		"kind: Pod\nspec: {containers: [{name: a}]}": "needs an image",
		"kind: Pod\nspec: {containers: [{image: a, args: [b]}]}": "the relay sets the args",
	} {
		path := podFile(t, text)
		if _, err := readManifest(path); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestAPodIsTheOperatorsWithWhatTheRelayAdds(t *testing.T) {
	m, err := readManifest(podFile(t, "\uFEFF"+strings.ReplaceAll(`kind: Pod
metadata: {name: mine, labels: {since: 2026-01-02, screenrelay/screen: theirs}}
spec:
  automountServiceAccountToken: true
  volumes: [{name: fonts}]
  containers:
    - {name: proxy}
    - {name: desktop, image: i, volumeMounts: [{name: fonts}]}
---
kind: PersistentVolumeClaim
spec: {storageClassName: fast}
`, "\n", "\r\n")))
	rig.Check(t, err)
	same := func(got object, want string) {
		t.Helper()
		if text, _ := json.Marshal(got); string(text) != strings.Join(strings.Fields(want), "") {
			t.Errorf("got %s", text)
		}
	}
	same(m.podFor("p", map[string]string{screenLabel: "s"}, "c"), `{"apiVersion":"v1", "kind":"Pod",
		"metadata": {"annotations": {"screenrelay/screen":"s"},
			"labels": {"app.kubernetes.io/managed-by":"screenrelay", "screenrelay/screen":"s", "since":"2026-01-02"}, "name":"p"},
		"spec": {"automountServiceAccountToken":false,
			"containers": [{"name":"proxy"}, {"args":["desktop-pod","/var/lib/screenrelay"], "image":"i", "name":"desktop", "terminationMessagePolicy":"FallbackToLogsOnError",
				"volumeMounts": [{"name":"fonts"}, {"mountPath":"/var/lib/screenrelay","name":"screenrelay-desktop"},
					{"mountPath":"/run/screenrelay","name":"screenrelay-link"}, {"mountPath":"/var/lib/screenrelay-profile","name":"screenrelay-profile"}]}],
			"enableServiceLinks":false,
			"volumes": [{"name":"fonts"}, {"emptyDir":{},"name":"screenrelay-desktop"}, {"name":"screenrelay-link","secret":{"secretName":"p"}},
				{"name":"screenrelay-profile","persistentVolumeClaim":{"claimName":"c"}}]}}`)
	same(field[object](m.claimFor("c", nil), "spec"), `{"accessModes":["ReadWriteOnce"], "resources":{"requests":{"storage":"2Gi"}}, "storageClassName":"fast"}`)
}

func TestEveryNameFitsKubernetes(t *testing.T) {
	hostName := regexp.MustCompile(`^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$`)
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.StringMatching(`[a-z0-9][a-z0-9_-]{0,3}[a-z_-]{0,2}(x{58})?`).Draw(t, "name")
		if object, label := objectName("profile", name, "x"), labelValue(name); !hostName.MatchString(object) || !validLabel.MatchString(label) {
			t.Errorf("the name is %q, and the label %q", object, label)
		}
	})
}
