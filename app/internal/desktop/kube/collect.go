package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/statedir"
	"github.com/screenrelay/screenrelay/internal/wait"
)

const collectEvery = time.Minute

// Collect deletes the relay's pods that belong to no screen, wherever the settings put pods, until ctx ends.
// So it also tells at the start of a pod file that is wrong, or of a right that is missing.
func Collect(ctx context.Context, dir statedir.Dir, cfg config.Config, log *slog.Logger) {
	failures := map[string]string{} // the last, by pod file
	for _, screen := range cfg.Screens {
		failures[screen.Pod] = ""
	}
	for _, template := range cfg.Templates {
		failures[template.Pod] = ""
	}
	delete(failures, "")
	for len(failures) > 0 {
		for _, podFile := range slices.Sorted(maps.Keys(failures)) {
			deleted, err := collectFor(ctx, dir, podFile)
			for _, name := range deleted {
				log.Info("deleted a pod that belongs to no screen", "pod", name)
			}
			failure := fmt.Sprint(err)
			if err != nil && ctx.Err() == nil && failure != failures[podFile] {
				log.Warn("cannot look after the screens' pods", "err", err)
			}
			failures[podFile] = failure
		}
		if wait.For(ctx, collectEvery) != nil {
			return
		}
	}
}

func collectFor(ctx context.Context, dir statedir.Dir, podFile string) (deleted []string, err error) {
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
	pods, err := c.findPods(ctx, namespace, instance, "")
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
