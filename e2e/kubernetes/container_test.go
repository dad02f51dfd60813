package kubernetes

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// stages are those of deploy/Dockerfile, by the names that the manual gives their images.
var stages = map[string]string{"screenrelay": "relay", "screenrelay-desktop": "desktop"}

// A container has this machine's programs in place of an image's files, and the image's variables and entry point.
// It has its pod's user and volumes, and no limits or seccomp profile.
type container struct {
	node    *node
	pod     pod
	network *rig.Network
	mounts  map[string]string // this machine's directories, by where the container has them
	launch  []string          // all but the arguments
	process atomic.Pointer[rig.Process]
}

func (n *node) newContainer(p pod, network *rig.Network) *container {
	spec, user := p.Spec.Containers[0], p.Spec.SecurityContext
	c := &container{node: n, pod: p, network: network, mounts: map[string]string{}}
	variables, entryPoint := n.readImage(stages[spec.Image])
	for _, v := range spec.Env {
		variables = append(variables, v.Name+"="+v.Value)
	}
	// bwrap must outlive the SIGTERM that is meant for the entry point.
	view := strings.Fields(`env --ignore-signal=TERM bwrap --unshare-pid --as-pid-1 --unshare-ipc --unshare-uts --proc /proc --dev /dev --chdir /
		--ro-bind /usr /usr --symlink usr/bin /bin --symlink usr/lib /lib --symlink usr/lib64 /lib64 --tmpfs /usr/local/bin`)
	view = append(view, "--hostname", p.Metadata.Name, "--ro-bind", rig.Binary(n.t), "/usr/local/bin/screenrelay")
	if stages[spec.Image] == "desktop" {
		view = append(view, strings.Fields(`--ro-bind /etc /etc --dir /var/cache --ro-bind /var/cache/fontconfig /var/cache/fontconfig
			--perms 1777 --tmpfs /tmp --dir /home --perms 0777 --tmpfs /home/bot`)...)
		view = append(view, "--ro-bind", write(n.t, rig.Dir(n.t), "passwd", "bot:x:1000:1000::/home/bot:/bin/bash\n"), "/etc/passwd")
	}
	for _, mount := range spec.VolumeMounts {
		c.mounts[mount.MountPath] = n.provide(p, p.Spec.Volumes[slices.IndexFunc(p.Spec.Volumes, func(v volume) bool { return v.Name == mount.Name })])
		view = append(view, "--dir", mount.MountPath, map[bool]string{false: "--bind", true: "--ro-bind"}[mount.ReadOnly], c.mounts[mount.MountPath], mount.MountPath)
	}
	if spec.SecurityContext.ReadOnlyRootFilesystem {
		view = append(view, "--remount-ro", "/")
	}
	if stages[spec.Image] == "desktop" { // a chroot forbids user namespaces, as the default seccomp profile does
		view = append(view, "--dir", "/image", "sh", "-c", `mount --rbind / /image && exec chroot /image "$@"`, "sh")
	}
	c.launch = slices.Concat(view,
		strings.Fields(fmt.Sprintf("setpriv --reuid %d --regid %d --clear-groups --no-new-privs --pdeathsig KILL env -i --default-signal=TERM", user.RunAsUser, user.RunAsGroup)),
		variables, []string{"PATH=/usr/local/bin:/usr/bin", "KUBERNETES_SERVICE_HOST=" + apiHost, "KUBERNETES_SERVICE_PORT=" + apiPort}, entryPoint)
	return c
}

func (n *node) readImage(stage string) (variables, entryPoint []string) {
	found := regexp.MustCompile(`(?s) AS ` + stage + `\n.*?\nENV ([^\n]*).*?\nENTRYPOINT ([^\n]*)`).FindStringSubmatch(deployed(n.t, "Dockerfile"))
	rig.Check(n.t, json.Unmarshal([]byte(found[2]), &entryPoint))
	return strings.Fields(found[1]), entryPoint
}

// command runs the entry point with other arguments, as near to `kubectl exec` as it takes.
func (c *container) command(args ...string) *exec.Cmd {
	cmd := exec.Command(c.launch[0], slices.Concat(c.launch[1:], args)...)
	c.network.Wrap(cmd)
	return cmd
}

func (c *container) start() *rig.Process {
	c.process.Store(rig.Start(c.node.t, c.command(c.pod.Spec.Containers[0].Args...)))
	return c.process.Load()
}

// kill ends the container as a lack of memory would. The node starts it again.
func (c *container) kill() { c.process.Load().Kill() }

type volume struct {
	Name                  string
	ConfigMap             *struct{ Name string }
	Secret                *struct{ SecretName string }
	PersistentVolumeClaim *struct{ ClaimName string }
	Projected             *struct{} // only ever the service account
}

// provide returns a directory with what the volume holds.
func (n *node) provide(p pod, v volume) string {
	files := struct{ Data map[string]string }{}
	switch {
	case v.PersistentVolumeClaim != nil:
		var claim struct{ Spec struct{ VolumeName string } }
		var bound struct {
			Spec struct{ HostPath struct{ Path string } }
		}
		n.call(http.MethodGet, p.in("persistentvolumeclaims", v.PersistentVolumeClaim.ClaimName), nil, &claim)
		n.call(http.MethodGet, "/api/v1/persistentvolumes/"+claim.Spec.VolumeName, nil, &bound)
		return bound.Spec.HostPath.Path
	case v.ConfigMap != nil:
		n.call(http.MethodGet, p.in("configmaps", v.ConfigMap.Name), nil, &files)
	case v.Secret != nil:
		var secret struct{ Data map[string][]byte }
		rig.Retry(n.t, "the pod's secret", func() error { return n.try(http.MethodGet, p.in("secrets", v.Secret.SecretName), nil, &secret) })
		files.Data = map[string]string{}
		for name, content := range secret.Data {
			files.Data[name] = string(content)
		}
	case v.Projected != nil:
		var request struct{ Status struct{ Token string } }
		n.call(http.MethodPost, p.in("serviceaccounts", p.Spec.ServiceAccountName)+"/token", object{}, &request)
		authority, err := os.ReadFile(n.authority)
		rig.Check(n.t, err)
		files.Data = map[string]string{"token": request.Status.Token, "ca.crt": string(authority), "namespace": p.Metadata.Namespace}
	}
	dir := n.sharedDir()
	for name, content := range files.Data {
		write(n.t, dir, name, content)
	}
	return dir
}

// sharedDir is root's, and open to the pods' group, as fsGroup leaves a volume.
func (n *node) sharedDir() string {
	dir := rig.Dir(n.t)
	rig.Check(n.t, os.Chown(dir, 0, 1000))
	rig.Check(n.t, os.Chmod(dir, 0o775|os.ModeSetgid))
	return dir
}

// addVolume stands in for a provisioner.
func (n *node) addVolume(name, size string) {
	n.create(fmt.Sprintf(`{apiVersion: v1, kind: PersistentVolume, metadata: {name: %s},
		spec: {capacity: {storage: %s}, accessModes: [ReadWriteOnce], hostPath: {path: %q}}}`, name, size, n.sharedDir()))
}
