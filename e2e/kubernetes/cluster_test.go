// Package kubernetes tests the backend kubernetes, and the manifests in deploy, on a real control plane with a stand-in for its one node.
package kubernetes

import (
	"bytes"
	"crypto/rand"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/screenrelay/screenrelay/internal/rig"
)

const apiHost, apiPort = "127.0.0.1", "6443"

type object = map[string]any

// A cluster is etcd, an API server, a scheduler and controllers, on the loopback of a network of their own.
type cluster struct {
	t         *testing.T
	network   *rig.Network
	server    *rig.Process
	authority string // the file of the server's certificate
	token     string // an administrator's
	http      *http.Client
}

func startCluster(t *testing.T) *cluster {
	dir, certificate := rig.Dir(t), rig.NewCertificate(t, apiHost)
	c := &cluster{t: t, network: rig.NewNetwork(t), authority: certificate.RelayFlags[1], token: rand.Text()}
	c.http = &http.Client{Transport: &http.Transport{DialContext: c.network.Dial, TLSClientConfig: &tls.Config{RootCAs: certificate.Roots}}}
	key, server := certificate.RelayFlags[3], "https://"+apiHost+":"+apiPort
	tokens := write(t, dir, "tokens", c.token+",admin,admin,system:masters\n")
	kubeconfig := write(t, dir, "kubeconfig", fmt.Sprintf(`{current-context: c, contexts: [{name: c, context: {cluster: c, user: c}}],
		clusters: [{name: c, cluster: {server: %q, certificate-authority: %q}}], users: [{name: c, user: {token: %q}}]}`, server, c.authority, c.token))

	c.start("etcd", "--data-dir", dir+"/etcd", "--listen-client-urls=http://127.0.0.1:2379", "--advertise-client-urls=http://127.0.0.1:2379", "--listen-peer-urls=http://127.0.0.1:2380")
	c.server = c.start("kube-apiserver", "--etcd-servers=http://127.0.0.1:2379", "--bind-address", apiHost, "--advertise-address", apiHost, "--secure-port", apiPort,
		"--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.96.0.0/24", "--tls-cert-file", c.authority, "--tls-private-key-file", key,
		"--service-account-issuer", server, "--service-account-key-file", c.authority, "--service-account-signing-key-file", key,
		"--token-auth-file", tokens, "--authorization-mode=RBAC", "--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
		"--disable-admission-plugins=TaintNodesByCondition") // no controller would find the node ready
	rig.Retry(t, "the API server", func() error { return c.try(http.MethodGet, "/readyz", nil, nil) })
	both := []string{"--kubeconfig", kubeconfig, "--leader-elect=false", "--secure-port=0"}
	c.start("kube-scheduler", both...)
	c.start("kube-controller-manager", append(both, "--flex-volume-plugin-dir", dir,
		"--controllers=deployment,replicaset,resourcequota,persistentvolume-binder,pvc-protection")...)
	return c
}

func (c *cluster) start(program string, args ...string) (p *rig.Process) {
	cmd := exec.Command(program, args...)
	cmd.Env = []string{"GOGC=400", "ETCD_UNSUPPORTED_ARCH=arm64"}
	c.network.Do(func() { p = rig.Start(c.t, cmd) })
	c.t.Cleanup(p.Kill) // an orderly end takes seconds
	return p
}

func write(t *testing.T, dir, name, text string) (path string) {
	path = filepath.Join(dir, name)
	rig.Check(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

// open calls the API server as an administrator.
func (c *cluster) open(method, path string, body any) (io.ReadCloser, error) {
	var text []byte
	if body != nil {
		text, _ = json.Marshal(body)
	}
	request, _ := http.NewRequest(method, "https://"+apiHost+":"+apiPort+path, bytes.NewReader(text))
	request.Header.Set("Authorization", "Bearer "+c.token)
	if method == http.MethodPatch {
		request.Header.Set("Content-Type", "application/merge-patch+json")
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	if warning := response.Header.Get("Warning"); response.StatusCode >= http.StatusMultipleChoices || warning != "" {
		defer response.Body.Close()
		text, _ = io.ReadAll(response.Body)
		return nil, fmt.Errorf("%s %s: %s %s %s", method, path, response.Status, warning, text)
	}
	return response.Body, nil
}

func (c *cluster) try(method, path string, body, answer any) error {
	stream, err := c.open(method, path, body)
	if err != nil {
		return err
	}
	defer stream.Close()
	if answer == nil {
		_, err = io.Copy(io.Discard, stream)
		return err
	}
	return json.NewDecoder(stream).Decode(answer)
}

func (c *cluster) call(method, path string, body, answer any) {
	c.t.Helper()
	rig.Check(c.t, c.try(method, path, body, answer))
}

// create makes each object of a manifest. A field that the server does not know, or a warning, fails the test.
func (c *cluster) create(manifest string) {
	c.t.Helper()
	for decoder := yaml.NewDecoder(strings.NewReader(manifest)); ; {
		var o object
		err := decoder.Decode(&o)
		if errors.Is(err, io.EOF) {
			return
		}
		rig.Check(c.t, err)
		path := strings.Replace(fmt.Sprint("/apis/", o["apiVersion"]), "/apis/v1", "/api/v1", 1)
		if namespace := o["metadata"].(object)["namespace"]; namespace != nil {
			path += fmt.Sprint("/namespaces/", namespace)
		}
		kinds := strings.Replace(strings.ToLower(o["kind"].(string))+"s", "policys", "policies", 1)
		c.call(http.MethodPost, path+"/"+kinds+"?fieldValidation=Strict", o, nil)
	}
}

// names returns those of the objects in a collection.
func (c *cluster) names(path string) (names []string) {
	c.t.Helper()
	var list struct {
		Items []struct{ Metadata struct{ Name string } }
	}
	c.call(http.MethodGet, path, nil, &list)
	for _, item := range list.Items {
		names = append(names, item.Metadata.Name)
	}
	return names
}
