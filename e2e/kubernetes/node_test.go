package kubernetes

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// nodeIP is the one address outside itself that a screen's pod can reach.
const nodeIP = "10.244.0.1"

// pod is what the node reads of one.
type pod struct {
	Metadata struct{ Name, Namespace, DeletionTimestamp string }
	Spec     struct {
		ServiceAccountName string
		SecurityContext    struct{ RunAsUser, RunAsGroup int }
		Volumes            []volume
		Containers         []struct {
			Name, Image     string
			Args            []string
			Env             []struct{ Name, Value string }
			SecurityContext struct{ ReadOnlyRootFilesystem bool }
			VolumeMounts    []struct {
				Name, MountPath string
				ReadOnly        bool
			}
		}
	}
}

func (p pod) in(kinds, name string) string {
	return "/api/v1/namespaces/" + p.Metadata.Namespace + "/" + kinds + "/" + name
}

func (p pod) path() string { return p.in("pods", p.Metadata.Name) }

// A node stands in for a kubelet, a container runtime and a network plugin. It runs the pods that the scheduler gives it.
type node struct {
	*cluster
	mu         sync.Mutex
	containers map[string]*container // that run, by their pods' names
}

func startNode(c *cluster, cpu string) *node {
	n := &node{cluster: c, containers: map[string]*container{}}
	c.network.IP("address add " + nodeIP + " dev lo")
	c.create(`{apiVersion: v1, kind: Node, metadata: {name: node}, status: {capacity: {cpu: ` + cpu + `, memory: 64Gi, ephemeral-storage: 64Gi, pods: 9}}}`)
	events, err := c.open(http.MethodGet, "/api/v1/pods?watch=1&resourceVersion=0&fieldSelector=spec.nodeName=node", nil)
	rig.Check(c.t, err)
	context.AfterFunc(c.t.Context(), func() { events.Close() })
	var work sync.WaitGroup
	c.t.Cleanup(work.Wait)
	work.Go(func() {
		ends := map[string]context.CancelFunc{}
		for decoder := json.NewDecoder(events); ; {
			var event struct{ Object pod }
			if decoder.Decode(&event) != nil {
				return
			}
			p := event.Object
			if ends[p.path()] == nil {
				life, end := context.WithCancel(c.t.Context())
				ends[p.path()] = end
				number := len(ends)
				work.Go(func() { n.run(life, p, number) })
			}
			if p.Metadata.DeletionTimestamp != "" {
				ends[p.path()]()
			}
		}
	})
	return n
}

// run keeps a pod's container running until the pod is deleted, and then confirms its end.
func (n *node) run(life context.Context, p pod, number int) {
	spec := p.Spec.Containers[0]
	report := func(phase, ip string, state, last object) {
		status := object{"name": spec.Name, "image": spec.Image, "state": state, "lastState": last}
		n.call(http.MethodPatch, p.path()+"/status", object{"status": object{"phase": phase, "podIP": ip, "containerStatuses": []object{status}}}, nil)
	}
	if stages[spec.Image] == "" {
		report("Pending", "", object{"waiting": object{"reason": "ErrImagePull", "message": spec.Image + ": not found"}}, nil)
		<-life.Done()
	} else {
		network, ip := n.connect(p, number)
		c := n.newContainer(p, network)
		for last := (object{}); life.Err() == nil; {
			process := c.start()
			n.note(p, c)
			report("Running", ip, object{"running": object{}}, last)
			select {
			case <-life.Done():
				process.Stop()
			case <-process.Exited():
				if process.ExitCode() > 0 && life.Err() == nil {
					n.t.Errorf("the container of %s ended by itself", p.Metadata.Name)
					return
				}
				last = object{"terminated": object{"reason": "Error", "exitCode": 137}}
			}
		}
		n.note(p, nil)
	}
	if n.t.Context().Err() == nil {
		n.call(http.MethodDelete, p.path()+"?gracePeriodSeconds=0", nil, nil)
	}
}

// connect gives a screen's pod a network of its own. The relay shares the control plane's, whose loopback it must reach.
func (n *node) connect(p pod, number int) (network *rig.Network, ip string) {
	if p.Metadata.Namespace != screensNamespace {
		return n.network, nodeIP
	}
	network, ip = rig.NewNetwork(n.t), fmt.Sprintf("10.244.%d.2", number)
	link := fmt.Sprint("pod", number)
	network.IP(fmt.Sprint("link add eth0 type veth peer name ", link, " netns ", n.server.PID()), "address add "+ip+" peer "+nodeIP+" dev eth0", "link set eth0 up")
	n.network.IP("link set "+link+" up", "route add "+ip+" dev "+link+" src "+nodeIP)
	return network, ip
}

func (n *node) note(p pod, c *container) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.containers[p.Metadata.Name] = c; c == nil {
		delete(n.containers, p.Metadata.Name)
	}
}

// container waits for that of the pod whose name begins so.
func (n *node) container(prefix string) (found *container) {
	n.t.Helper()
	rig.Eventually(n.t, "a pod "+prefix, func() bool {
		n.mu.Lock()
		defer n.mu.Unlock()
		for name, c := range n.containers {
			if strings.HasPrefix(name, prefix) {
				found = c
			}
		}
		return found != nil
	})
	return found
}
