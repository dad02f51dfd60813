package kube

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"strings"
)

// What marks the objects that a relay makes. The annotations of the same keys hold the names in full.
const (
	managerLabel  = "app.kubernetes.io/managed-by"
	manager       = "screenrelay"
	instanceLabel = "screenrelay/instance"
	screenLabel   = "screenrelay/screen"
	profileLabel  = "screenrelay/profile"
)

// What a pod's container is given.
const (
	// Command is the argument with which a pod runs this program, followed by the desktop's directory.
	Command = "desktop-pod"
	// ProfileDir is where a pod has its saved profile. A volume's own root is not the user's, and may hold lost+found.
	ProfileDir = claimDir + "/browser"

	claimDir   = "/var/lib/screenrelay-profile"
	desktopDir = "/var/lib/screenrelay"
	secretDir  = "/run/screenrelay"
	secretKey  = "link"
)

// port is where a pod listens. Only tests change it.
var port = "6090"

var (
	validLabel = regexp.MustCompile(`^[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?$`)
	notInNames = regexp.MustCompile(`[^a-z0-9]+`)
)

// objectName is valid as a host's name whatever the parts are. Only its end, a digest of unique, tells it from others.
func objectName(kind, name, unique string) string {
	readable := notInNames.ReplaceAllString(strings.ToLower(kind+"-"+name), "-")
	return fmt.Sprintf("%s-%.8x", strings.TrimRight(readable[:min(len(readable), 46)], "-"), sha256.Sum256([]byte(unique)))
}

// labelValue is the name itself, if a label can hold that.
func labelValue(name string) string {
	if validLabel.MatchString(name) {
		return name
	}
	return objectName("x", name, name)
}

// metadata keeps the labels and annotations of a pattern, and adds ours.
func metadata(pattern object, name string, marks map[string]string) object {
	labels, annotations := object{}, object{}
	maps.Copy(labels, field[object](field[object](pattern, "metadata"), "labels"))
	maps.Copy(annotations, field[object](field[object](pattern, "metadata"), "annotations"))
	labels[managerLabel] = manager
	for key, value := range marks {
		labels[key], annotations[key] = labelValue(value), value
	}
	return object{"name": name, "labels": labels, "annotations": annotations}
}

func field[T any](o object, key string) T {
	value, _ := o[key].(T)
	return value
}

// podFor is the manifest's pod with what the relay adds. claim is "" without a saved profile.
func (m manifest) podFor(name string, marks map[string]string, claim string) object {
	spec := object{}
	maps.Copy(spec, field[object](m.pod, "spec"))
	containers := append([]any(nil), field[[]any](spec, "containers")...)
	desktop := object{"terminationMessagePolicy": "FallbackToLogsOnError"} // which puts its last words in the pod's status
	if m.desktop < len(containers) {                                       // unless a key is in the wrong case, which the API server will name
		given, _ := containers[m.desktop].(object)
		maps.Copy(desktop, given)
		containers[m.desktop] = desktop
	}
	mount := func(volume, path, kind string, source object) {
		spec["volumes"] = append(field[[]any](spec, "volumes"), object{"name": "screenrelay-" + volume, kind: source})
		desktop["volumeMounts"] = append(field[[]any](desktop, "volumeMounts"), object{"name": "screenrelay-" + volume, "mountPath": path})
	}
	mount("desktop", desktopDir, "emptyDir", object{})
	mount("link", secretDir, "secret", object{"secretName": name})
	if claim != "" {
		mount("profile", claimDir, "persistentVolumeClaim", object{"claimName": claim})
	}
	desktop["args"] = []string{Command, desktopDir}
	spec["containers"], spec["automountServiceAccountToken"], spec["enableServiceLinks"] = containers, false, false
	return completed(m.pod, object{"kind": "Pod", "metadata": metadata(m.pod, name, marks), "spec": spec})
}

func (m manifest) claimFor(name string, marks map[string]string) object {
	spec := object{"accessModes": []string{"ReadWriteOnce"}, "resources": object{"requests": object{"storage": "2Gi"}}}
	maps.Copy(spec, field[object](m.claim, "spec"))
	return completed(m.claim, object{"kind": "PersistentVolumeClaim", "metadata": metadata(m.claim, name, marks), "spec": spec})
}

// completed keeps a pattern's other keys, so that the API server names one that is indented too little.
func completed(pattern, ours object) object {
	whole := object{"apiVersion": "v1"}
	maps.Copy(whole, pattern)
	maps.Copy(whole, ours)
	return whole
}

// secretFor belongs to the pod, so the cluster removes it even if something else deletes that.
func secretFor(p pod, marks map[string]string, content []byte) object {
	meta := metadata(nil, p.Metadata.Name, marks)
	meta["ownerReferences"] = []object{{"apiVersion": "v1", "kind": "Pod", "name": p.Metadata.Name, "uid": p.Metadata.UID}}
	return object{"apiVersion": "v1", "kind": "Secret", "metadata": meta, "immutable": true, "data": map[string][]byte{secretKey: content}}
}
