package kube

import (
	"cmp"
	"context"
	"errors"

	"github.com/screenrelay/screenrelay/app/internal/statedir"
)

// Collect deletes the relay's pods that belong to no screen, in the namespace of a pod file, and returns their names.
func Collect(ctx context.Context, dir statedir.Dir, podFile string) (deleted []string, err error) {
	m, err := readManifest(podFile)
	if err != nil {
		return nil, err
	}
	cluster, err := OwnCluster()
	if err != nil {
		return nil, err
	}
	return cluster.collect(ctx, dir, cmp.Or(m.namespace, cluster.namespace))
}

// collect lists the pods before it reads any note, and a note is older than its pod. So a pod that is being made is safe.
func (c *Cluster) collect(ctx context.Context, dir statedir.Dir, namespace string) (deleted []string, err error) {
	instance, err := dir.Instance()
	if err != nil {
		return nil, err
	}
	pods, err := c.findPods(ctx, namespace, instanceLabel+"="+labelValue(instance))
	for _, p := range pods {
		n, failure := Screen{Dir: dir.Screen(p.Metadata.Annotations[screenLabel])}.note()
		if failure == nil && n.Pod != p.Metadata.Name && p.Metadata.DeletionTimestamp.IsZero() {
			if failure = c.removePod(ctx, namespace, p.Metadata.Name); failure == nil {
				deleted = append(deleted, p.Metadata.Name)
			}
		}
		err = errors.Join(err, failure)
	}
	return deleted, err
}
