package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/internal/atomicfile"
)

// Backend is the name by which the settings ask for a pod.
const Backend = "kubernetes"

// In a screen's directory, on the relay's side.
const noteFile, sightingFile, lockFile = "pod.json", "pod-address.json", "pod.lock"

// A Screen has at most one pod that counts: the one that the note in its directory names.
type Screen struct {
	Name, Dir string
	Instance  string // of the relay
	PodFile   string
	Profile   config.SavedProfile

	cluster *Cluster // nil for OwnCluster
}

// A note is written before its pod is made, and is new for each pod.
type note struct {
	Namespace string `json:"namespace"`
	Pod       string `json:"pod"`
	Link      end    `json:"link"`
}

// A sighting is where a pod last answered. With it, no API server is needed to reach a pod that runs.
type sighting struct {
	Pod     string `json:"pod"`
	Address string `json:"address"` // "" once the pod is known to be over
}

// An Absence says why it is certain that no desktop runs in a screen's pod.
type Absence struct {
	Why       string // "" if the screen has had no pod that answered
	KeepsData bool   // the pod is there, with its files, and its container may be started again
}

func (a *Absence) Error() string {
	if a.Why == "" {
		return "the screen has no pod; start the screen first"
	}
	return a.Why
}

func (s Screen) file(name string) string { return filepath.Join(s.Dir, name) }

func (s Screen) api() (*Cluster, error) {
	if s.cluster != nil {
		return s.cluster, nil
	}
	return OwnCluster()
}

// readJSON leaves value as it is if there is no such file.
func readJSON(path string, value any) error {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil && json.Unmarshal(text, value) != nil {
		return fmt.Errorf("%s is damaged; restore it, or remove it and lose what it names", path)
	}
	return err
}

// note has no Pod if there is none.
func (s Screen) note() (n note, err error) {
	err = readJSON(s.file(noteFile), &n)
	return n, err
}

// sighting is zero for a pod that has never answered.
func (s Screen) sighting(n note) (seen sighting) {
	if err := readJSON(s.file(sightingFile), &seen); err != nil || seen.Pod != n.Pod {
		return sighting{}
	}
	return seen
}

func (s Screen) saveSighting(seen sighting) error {
	text, _ := json.Marshal(seen) // strings always encode
	return atomicfile.Contend(atomicfile.File{Path: s.file(sightingFile), Data: text}, os.Rename)
}

func (s Screen) marks() map[string]string {
	return map[string]string{instanceLabel: s.Instance, screenLabel: s.Name}
}

// find returns the note's pod, or nil if the cluster has none.
func (s Screen) find(ctx context.Context, n note) (*pod, error) {
	cluster, err := s.api()
	if err != nil {
		return nil, err
	}
	pods, err := cluster.findPods(ctx, n.Namespace, s.Instance, n.Pod)
	if len(pods) == 0 {
		return nil, err
	}
	return &pods[0], err
}

// Dial connects to the program in the screen's pod. If that surely runs no desktop, the error is an *Absence.
func (s Screen) Dial(ctx context.Context) (net.Conn, error) {
	n, err := s.note()
	if err != nil {
		return nil, err
	}
	if n.Pod == "" {
		return nil, &Absence{}
	}
	seen := s.sighting(n)
	var silence error
	if seen.Address != "" {
		conn, err := n.Link.dial(ctx, seen.Address)
		if err == nil {
			return conn, nil
		}
		silence = silent(n, seen.Address, err)
	}
	switch p, err := s.find(ctx, n); {
	case err != nil && silence != nil:
		return nil, fmt.Errorf("%w; and %w", silence, err)
	case err != nil:
		return nil, err
	case p == nil || p.address() == "":
		return nil, s.absence(seen, p)
	case p.address() == seen.Address:
		return nil, silence
	default:
		return s.meet(ctx, n, p.address())
	}
}

// meet dials a pod at an address that is new.
func (s Screen) meet(ctx context.Context, n note, address string) (net.Conn, error) {
	conn, err := n.Link.dial(ctx, address)
	if err != nil {
		return nil, silent(n, address, err)
	}
	if err := s.saveSighting(sighting{n.Pod, address}); err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

func silent(n note, address string, why error) error {
	return fmt.Errorf("the pod %s does not answer at %s (%w)", n.Pod, address, why)
}

func (s Screen) absence(seen sighting, p *pod) error {
	switch {
	case seen.Pod == "":
		return &Absence{}
	case p != nil && !p.over():
		why := "the pod " + seen.Pod + " " + p.progress()
		if trouble := p.trouble(); trouble != nil {
			why = trouble.Error()
		}
		return &Absence{Why: why, KeepsData: true}
	}
	// Its node may only be cut off. Once the pod is said to be gone, with a takeover's private files, it must never be used again.
	if seen.Address != "" {
		if err := s.saveSighting(sighting{Pod: seen.Pod}); err != nil {
			return err
		}
	}
	how := "is gone from the cluster"
	if p != nil {
		how = p.ending()
	}
	return &Absence{Why: fmt.Sprintf("the pod %s %s; its files are lost, but for a saved profile", seen.Pod, how)}
}

// LastCrash says how the container of a pod that answers last ended, as far as the cluster tells.
func (s Screen) LastCrash(ctx context.Context) string {
	const crash = "its pod's container was started again"
	if n, err := s.note(); err == nil {
		if p, _ := s.find(ctx, n); p != nil && p.desktop().lastEnd() != "" {
			return crash + " (" + p.desktop().lastEnd() + ")"
		}
	}
	return crash
}
