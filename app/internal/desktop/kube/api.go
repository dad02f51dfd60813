// Package kube gives a screen a pod of its own, and connects to it, as docs/kubernetes.md describes.
// It speaks to the API server over plain net/http: client-go would add more to every start of this program than its few calls are worth.
package kube

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/screenrelay/screenrelay/internal/wait"
)

const (
	accountDir   = "/var/run/secrets/kubernetes.io/serviceaccount"
	callPatience = 10 * time.Second // with any pauses that a busy server asks for
)

// A Cluster is an API server, and the service account with which to call it.
type Cluster struct {
	url       string
	tokenFile string // read for each call, since the kubelet replaces it
	namespace string // the account's own
	http      *http.Client
}

// OwnCluster returns the cluster that this process runs in.
func OwnCluster() (*Cluster, error) {
	own.Lock()
	defer own.Unlock()
	var err error
	if own.cluster == nil {
		own.cluster, err = openCluster(os.Getenv("KUBERNETES_SERVICE_HOST"), os.Getenv("KUBERNETES_SERVICE_PORT"), accountDir)
	}
	return own.cluster, err
}

// own lets all screens share their connections.
var own struct {
	sync.Mutex
	cluster *Cluster
}

func openCluster(host, port, account string) (*Cluster, error) {
	if host == "" || port == "" {
		return nil, errors.New("the backend kubernetes needs the relay to run in a pod of the cluster, and KUBERNETES_SERVICE_HOST says that it does not")
	}
	namespace, err := os.ReadFile(filepath.Join(account, "namespace"))
	if err != nil {
		return nil, fmt.Errorf("the relay's pod has no service account; set its automountServiceAccountToken to true: %w", err)
	}
	// The authority is read for each connection, since that too may be replaced.
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		authority, err := os.ReadFile(filepath.Join(account, "ca.crt"))
		if err != nil {
			return nil, err
		}
		roots := x509.NewCertPool()
		roots.AppendCertsFromPEM(authority) // with none, the handshake fails
		return (&tls.Dialer{Config: &tls.Config{RootCAs: roots}}).DialContext(ctx, network, address)
	}
	return &Cluster{
		url: "https://" + net.JoinHostPort(host, port), tokenFile: filepath.Join(account, "token"), namespace: strings.TrimSpace(string(namespace)),
		http: &http.Client{Transport: &http.Transport{DialTLSContext: dial, IdleConnTimeout: 30 * time.Second, MaxIdleConnsPerHost: 16}},
	}, nil
}

// A collection is the objects of one kind in one namespace.
type collection struct {
	cluster         *Cluster
	namespace, kind string
}

func (c *Cluster) pods(namespace string) collection    { return collection{c, namespace, "pods"} }
func (c *Cluster) secrets(namespace string) collection { return collection{c, namespace, "secrets"} }
func (c *Cluster) claims(namespace string) collection {
	return collection{c, namespace, "persistentvolumeclaims"}
}

// create has the server refuse a field that it does not know, which would be a misspelling in the manifest.
func (c collection) create(ctx context.Context, object, answer any) error {
	return c.call(ctx, http.MethodPost, "?fieldValidation=Strict", object, answer)
}

// find fails with the status 404 if there is no such object.
func (c collection) find(ctx context.Context, name string) error {
	return c.call(ctx, http.MethodGet, "/"+url.PathEscape(name), nil, nil)
}

// remove begins an object's end. One that is gone already is no error.
func (c collection) remove(ctx context.Context, name string) error {
	if err := c.call(ctx, http.MethodDelete, "/"+url.PathEscape(name), nil, nil); !hasStatus(err, http.StatusNotFound) {
		return err
	}
	return nil
}

// findPods returns those of one relay. With a name, the server need not go through them all.
func (c *Cluster) findPods(ctx context.Context, namespace, instance, name string) ([]pod, error) {
	query := url.Values{"labelSelector": {instanceLabel + "=" + labelValue(instance)}}
	if name != "" {
		query.Set("fieldSelector", "metadata.name="+name)
	}
	var list struct{ Items []pod }
	err := c.pods(namespace).call(ctx, http.MethodGet, "?"+query.Encode(), nil, &list)
	return list.Items, err
}

func (c collection) call(ctx context.Context, method, suffix string, object, answer any) error {
	ctx, cancel := context.WithTimeout(ctx, callPatience)
	defer cancel()
	address := c.cluster.url + "/api/v1/namespaces/" + url.PathEscape(c.namespace) + "/" + c.kind + suffix
	for {
		got, err := c.cluster.send(ctx, method, address, object)
		switch {
		case err != nil:
			return fmt.Errorf("cannot reach the Kubernetes API server at %s: %w", c.cluster.url, err)
		case got.status < http.StatusMultipleChoices && answer == nil:
			return nil
		case got.status < http.StatusMultipleChoices:
			return json.Unmarshal(got.body, answer)
		}
		pause, err := strconv.Atoi(got.retryAfter)
		if err != nil || wait.For(ctx, time.Duration(max(pause, 1))*time.Second) != nil {
			return refusalOf(got)
		}
	}
}

type reply struct {
	status     int
	retryAfter string
	body       []byte
}

func (c *Cluster) send(ctx context.Context, method, address string, object any) (reply, error) {
	token, err := os.ReadFile(c.tokenFile)
	if err != nil {
		return reply{}, err
	}
	var body []byte
	if object != nil {
		if body, err = json.Marshal(object); err != nil {
			return reply{}, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + strings.TrimSpace(string(token))}, "Content-Type": {"application/json"}, "User-Agent": {"screenrelay"}}
	response, err := c.http.Do(request)
	if err != nil {
		return reply{}, cmp.Or(errors.Unwrap(err), err) // without the long URL
	}
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	return reply{response.StatusCode, response.Header.Get("Retry-After"), body}, err
}
