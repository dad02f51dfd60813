package kube

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"
)

// pod is what is read of one.
type pod struct {
	Metadata struct {
		Name, UID         string
		Annotations       map[string]string
		DeletionTimestamp time.Time // by when it is to have ended
	}
	Spec   struct{ NodeName string }
	Status struct {
		Phase, Reason, Message   string
		PodIP, NominatedNodeName string
		Conditions               []struct{ Type, Status, Reason, Message string }

		InitContainerStatuses, ContainerStatuses []containerStatus
	}
}

type containerStatus struct {
	Name             string
	State, LastState struct{ Waiting, Running, Terminated *containerState }
}

type containerState struct {
	Reason, Message string
	ExitCode        int
}

// over reports whether the pod will never run a desktop again.
func (p pod) over() bool {
	return !p.Metadata.DeletionTimestamp.IsZero() || p.Status.Phase == "Failed" || p.Status.Phase == "Succeeded"
}

func (p pod) desktop() containerStatus {
	all := p.Status.ContainerStatuses
	if i := slices.IndexFunc(all, func(c containerStatus) bool { return c.Name == desktopContainer || len(all) == 1 }); i >= 0 {
		return all[i]
	}
	return containerStatus{}
}

// address is "" unless the desktop's container runs.
func (p pod) address() string {
	if p.over() || p.Status.PodIP == "" || p.desktop().State.Running == nil {
		return ""
	}
	return net.JoinHostPort(p.Status.PodIP, port)
}

// hopelessWaits are the reasons for which a container waits that time will not soon cure.
var hopelessWaits = map[string]string{
	"ErrImagePull":               "cannot pull its image",
	"ImagePullBackOff":           "cannot pull its image",
	"ErrImageNeverPull":          "cannot pull its image",
	"InvalidImageName":           "cannot pull its image",
	"CreateContainerConfigError": "cannot be made",
	"CreateContainerError":       "cannot be made",
	"RunContainerError":          "cannot be started",
	"CrashLoopBackOff":           "keeps ending",
}

// trouble says why it is no use waiting for the pod, or is nil.
func (p pod) trouble() error {
	switch {
	case strings.HasPrefix(p.Status.Reason, "OutOf"): // the node's own count of what it has left
		return fmt.Errorf("%w: %s", ErrFull, p.Status.Message)
	case p.over():
		return fmt.Errorf("the pod %s %s", p.Metadata.Name, p.ending())
	}
	// The scheduler says the same while it clears a node for the pod, and until the pod's volumes have been made.
	if why := p.unscheduled(); why != "" && p.Status.NominatedNodeName == "" && !waitsForVolume(why) {
		return fmt.Errorf("%w: %s", ErrFull, why)
	}
	for _, c := range slices.Concat(p.Status.InitContainerStatuses, p.Status.ContainerStatuses) {
		if waiting := c.State.Waiting; waiting != nil && hopelessWaits[waiting.Reason] != "" {
			return fmt.Errorf("the container %s of the pod %s %s: %s", c.Name, p.Metadata.Name, hopelessWaits[waiting.Reason], cmp.Or(c.lastEnd(), waiting.Message, waiting.Reason))
		}
	}
	return nil
}

func waitsForVolume(why string) bool {
	return strings.Contains(strings.ToLower(why), "persistentvolumeclaim")
}

func (p pod) unscheduled() string {
	for _, c := range p.Status.Conditions {
		if c.Type == "PodScheduled" && c.Status == "False" && c.Reason == "Unschedulable" {
			return cmp.Or(c.Message, c.Reason)
		}
	}
	return ""
}

// ending completes "the pod", for one that is over.
func (p pod) ending() string {
	for _, c := range p.Status.Conditions {
		if c.Type == "DisruptionTarget" && c.Status == "True" {
			return "was evicted: " + cmp.Or(p.Status.Message, c.Message, c.Reason)
		}
	}
	switch {
	case p.Status.Reason == "Evicted":
		return "was evicted: " + p.Status.Message
	case !p.Metadata.DeletionTimestamp.IsZero():
		return "was deleted"
	}
	return "has ended: " + cmp.Or(p.Status.Message, p.desktop().lastEnd(), p.Status.Phase)
}

// lastEnd says how the container last ended, if it has.
func (c containerStatus) lastEnd() string {
	ended := cmp.Or(c.State.Terminated, c.LastState.Terminated)
	if ended == nil {
		return ""
	}
	how := fmt.Sprintf("%s, status %d", ended.Reason, ended.ExitCode)
	if said := strings.Fields(ended.Message); len(said) > 0 {
		return how + ": " + strings.Join(said[max(0, len(said)-40):], " ")
	}
	return how
}

// progress completes "the pod", for one whose desktop's container does not run.
func (p pod) progress() string {
	switch desktop := p.desktop(); {
	case p.Spec.NodeName == "":
		return "waits for a node: " + cmp.Or(p.unscheduled(), "no scheduler has taken it up")
	case desktop.State.Terminated != nil:
		return "waits for its container to be started again: " + desktop.lastEnd()
	default:
		return fmt.Sprintf("waits on the node %s, perhaps for its image or a volume; the namespace's events tell", p.Spec.NodeName)
	}
}
