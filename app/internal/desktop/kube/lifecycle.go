package kube

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"time"

	"github.com/gofrs/flock"

	"github.com/screenrelay/screenrelay/internal/atomicfile"
	"github.com/screenrelay/screenrelay/internal/wait"
)

const (
	// A pod is asked after often at first, when it may be about to run, and seldom while it pulls an image.
	firstPause, longestPause = 20 * time.Millisecond, time.Second
	// answerPatience is for a container that runs to answer, and for an API server that fails during a start to recover.
	answerPatience = 20 * time.Second
	// overdue is how long after its grace period a pod is still waited for.
	overdue = 10 * time.Second
)

// polls yields at once and then ever less often, until ctx ends.
func polls(ctx context.Context) iter.Seq[struct{}] {
	return func(yield func(struct{}) bool) {
		for pause := firstPause; yield(struct{}{}) && wait.For(ctx, pause) == nil; {
			pause = min(pause*5/4, longestPause)
		}
	}
}

func (s Screen) lock(ctx context.Context) (io.Closer, error) {
	lock := flock.New(s.file(lockFile))
	_, err := lock.TryLockContext(ctx, firstPause)
	return lock, err
}

// Ensure returns once the screen has a pod that answers. If it fails, it leaves no pod but one that has answered before.
func (s Screen) Ensure(ctx context.Context) error {
	lock, err := s.lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	conn, err := s.Dial(ctx)
	if err == nil {
		return conn.Close()
	}
	n, noteErr := s.note()
	switch absence, absent := errors.AsType[*Absence](err); {
	case noteErr != nil:
		return noteErr
	case absent && absence.KeepsData:
		return s.await(ctx, n)
	case !absent && s.sighting(n).Pod != "":
		return err
	}
	// What is left of the last pod counts against a quota, and may hold the profile.
	if err := s.remove(ctx, n); err != nil && !errors.Is(err, errLingers) {
		return err
	}
	if n, err = s.create(ctx); err == nil {
		err = s.await(ctx, n)
	}
	if err != nil && n.Pod != "" {
		_ = s.beginRemoval(context.WithoutCancel(ctx), n) // without a note, Collect will see to it
		return errors.Join(err, s.forget())
	}
	return err
}

// create returns a note if a pod may have been made.
func (s Screen) create(ctx context.Context) (n note, err error) {
	m, err := readManifest(s.PodFile)
	if err != nil {
		return n, err
	}
	cluster, err := s.api()
	if err != nil {
		return n, err
	}
	n.Namespace = cmp.Or(m.namespace, cluster.namespace)
	claim, err := s.ensureClaim(ctx, cluster.claims(n.Namespace), m)
	if err != nil {
		return n, err
	}
	n.Pod = objectName("screen", s.Name, rand.Text())
	var podEnd end
	n.Link, podEnd = newLink()
	if err := atomicfile.ReplaceJSON(s.file(noteFile), n); err != nil {
		return note{}, err
	}
	var made pod
	if err := cluster.pods(n.Namespace).create(ctx, m.podFor(n.Pod, s.marks(), claim), &made); err != nil {
		return n, fmt.Errorf("making a pod from %s: %w", s.PodFile, err)
	}
	link, _ := json.Marshal(podEnd) // bytes always encode
	return n, cluster.secrets(n.Namespace).create(ctx, secretFor(made, s.marks(), link), nil)
}

// await returns once the pod answers, or as soon as it is known that it will not.
func (s Screen) await(ctx context.Context, n note) error {
	waiting, fine := fmt.Errorf("the pod %s was not found in time", n.Pod), time.Now()
	for range polls(ctx) {
		p, err := s.find(ctx, n)
		switch {
		case ctx.Err() != nil:
			continue
		case err != nil:
			waiting = err
		case p == nil:
			return fmt.Errorf("the pod %s was deleted before it ran", n.Pod)
		case p.trouble() != nil:
			return p.trouble()
		case p.address() == "":
			waiting, fine = fmt.Errorf("the pod %s still %s", n.Pod, p.progress()), time.Now()
		default:
			conn, err := s.meet(ctx, n, p.address())
			if err == nil {
				return conn.Close()
			}
			waiting = fmt.Errorf("%w; let the relay reach that port in the namespace's NetworkPolicy", err)
		}
		if time.Since(fine) > answerPatience {
			break
		}
	}
	return waiting
}

// Erase returns once the screen's pod is gone, with all that was made for it but a saved profile.
func (s Screen) Erase(ctx context.Context) error {
	if n, err := s.note(); err != nil || n.Pod == "" {
		return err
	}
	lock, err := s.lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	n, err := s.note()
	if err != nil {
		return err
	}
	if err := s.remove(ctx, n); err != nil {
		return err
	}
	return s.forget()
}

func (s Screen) forget() error {
	return errors.Join(os.RemoveAll(s.file(noteFile)), os.RemoveAll(s.file(sightingFile)))
}

var errLingers = errors.New("its node has not confirmed that it ended")

func (s Screen) remove(ctx context.Context, n note) error {
	if n.Pod == "" {
		return nil
	}
	if err := s.beginRemoval(ctx, n); err != nil {
		return err
	}
	for range polls(ctx) {
		p, err := s.find(ctx, n)
		if p == nil && ctx.Err() == nil {
			return err
		}
		if p != nil && p.over() && time.Since(p.Metadata.DeletionTimestamp) > overdue {
			break
		}
	}
	return fmt.Errorf("the pod %s is being deleted, but %w; if that node is down for good, run `kubectl delete pod --force -n %s %s`", n.Pod, errLingers, n.Namespace, n.Pod)
}

func (s Screen) beginRemoval(ctx context.Context, n note) error {
	cluster, err := s.api()
	if err != nil {
		return err
	}
	return cluster.removePod(ctx, n.Namespace, n.Pod)
}

func (c *Cluster) removePod(ctx context.Context, namespace, name string) error {
	if err := c.pods(namespace).remove(ctx, name); err != nil {
		return err
	}
	return c.secrets(namespace).remove(ctx, name)
}
