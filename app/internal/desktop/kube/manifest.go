package kube

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/screenrelay/screenrelay/app/internal/config"
)

// An object is one of Kubernetes', with all the fields that its author gave it.
type object = map[string]any

// A manifest is the operator's file: a Pod, and perhaps a PersistentVolumeClaim as the pattern for saved profiles.
type manifest struct {
	pod, claim object
	namespace  string // "" for the relay's own
	desktop    int    // which container
}

// outline is the part of a document that is checked or added to. The API server judges the rest.
type outline struct {
	Kind     string
	Metadata struct {
		Namespace           string
		Labels, Annotations map[string]string
	}
	Spec struct {
		HostNetwork, HostPID, HostIPC bool
		Volumes                       []object
		Containers                    []struct {
			Name, Image  string
			Args         []string
			VolumeMounts []object
		}
	}
}

// desktopContainer names the container that runs the desktop, in a pod with several.
const desktopContainer = "desktop"

func readManifest(path string) (m manifest, err error) {
	documents, err := config.ReadDocuments(path)
	for _, document := range documents {
		if err = m.add(document); err != nil {
			err = fmt.Errorf("the document at line %d: %w", document.Content[0].Line, err)
			break
		}
	}
	if err == nil && m.pod == nil {
		err = errors.New("it has no document of `kind: Pod`")
	}
	if err != nil {
		return m, fmt.Errorf("pod file %s: %w", path, err)
	}
	return m, nil
}

func (m *manifest) add(document *yaml.Node) error {
	whole, o, err := decode(document)
	switch {
	case err != nil:
		return err
	case o.Kind == "PersistentVolumeClaim" && m.claim == nil:
		m.claim = whole
		return nil
	case o.Kind != "Pod" || m.pod != nil:
		return fmt.Errorf("its kind is %q; the file holds one Pod, and may hold one PersistentVolumeClaim", o.Kind)
	case o.Spec.HostNetwork || o.Spec.HostPID || o.Spec.HostIPC:
		return errors.New("hostNetwork, hostPID and hostIPC would let the screens of a node reach each other; remove them")
	}
	var names []string
	for _, container := range o.Spec.Containers {
		names = append(names, container.Name)
	}
	if m.pod, m.namespace = whole, o.Metadata.Namespace; len(names) != 1 {
		m.desktop = slices.Index(names, desktopContainer)
	}
	switch {
	case m.desktop < 0:
		return fmt.Errorf("spec.containers needs one container, or among several, one named %s", desktopContainer)
	case o.Spec.Containers[m.desktop].Image == "":
		return errors.New("the desktop's container needs an image, such as the target desktop of deploy/Dockerfile")
	case len(o.Spec.Containers[m.desktop].Args) > 0:
		return errors.New("the relay sets the args of the desktop's container; remove them, and start programs with the setting `run`")
	}
	return nil
}

// decode goes by way of JSON, in which the document will be sent.
func decode(document *yaml.Node) (whole object, o outline, err error) {
	if document.Content[0].Kind != yaml.MappingNode {
		return nil, o, errors.New("it is not a manifest, which begins with `apiVersion: v1` and `kind: Pod`")
	}
	keepAsText(document)
	if err := document.Decode(&whole); err != nil {
		return nil, o, errors.New(strings.Join(strings.Fields(strings.TrimPrefix(err.Error(), "yaml: unmarshal errors:")), " "))
	}
	text, err := json.Marshal(whole)
	if err == nil {
		err = json.Unmarshal(text, &o)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		wanted := cmp.Or(map[string]string{"slice": "a list", "string": "text, in quotes if need be", "bool": "true or false"}[wrong.Type.Kind().String()], "keys with values")
		err = fmt.Errorf("%s wants %s", strings.ToLower(wrong.Field), wanted)
	}
	return whole, o, err
}

// keepAsText reads keys and dates as kubectl does.
func keepAsText(node *yaml.Node) {
	for i, child := range node.Content {
		if isKey := node.Kind == yaml.MappingNode && i%2 == 0; isKey && child.Tag != "!!merge" || child.Tag == "!!timestamp" {
			child.Tag = "!!str"
		}
		keepAsText(child)
	}
}

// Check says what is wrong with a pod file, or with using it from here. It calls no server.
func Check(path string) error {
	if _, err := readManifest(path); err != nil {
		return err
	}
	_, err := OwnCluster()
	return err
}
