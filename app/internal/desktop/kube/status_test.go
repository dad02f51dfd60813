package kube

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestWhichPodsAreWorthWaitingFor(t *testing.T) {
	unschedulable := func(why string) string {
		return `"conditions": [{"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": "` + why + `"}]`
	}
	for _, c := range []struct {
		status, want string
		full         bool
	}{
		{`"phase": "Pending"`, "<nil>", false},
		{`"containerStatuses": [{"state": {"waiting": {"reason": "ContainerCreating"}}}]`, "<nil>", false},
		{unschedulable("pod has unbound immediate PersistentVolumeClaims"), "<nil>", false},
		{unschedulable("1 Insufficient memory") + `, "nominatedNodeName": "n"`, "<nil>", false},
		{unschedulable("1 Insufficient memory"), "Insufficient memory", true},
		{`"phase": "Failed", "reason": "OutOfpods", "message": "Node didn't have enough resource"`, "enough resource", true},
		{`"phase": "Failed", "reason": "Evicted", "message": "low on ephemeral-storage"`, "was evicted: low on ephemeral-storage", false},
		{`"initContainerStatuses": [{"name": "setup", "state": {"waiting": {"reason": "ImagePullBackOff"}}}]`, "setup of the pod p cannot pull its image", false},
		{`"containerStatuses": [{"state": {"waiting": {"reason": "CrashLoopBackOff"}},
			"lastState": {"terminated": {"reason": "Error", "exitCode": 2, "message": "unknown command\n"}}}]`, "keeps ending: Error, status 2: unknown command", false},
	} {
		var p pod
		rig.Check(t, json.Unmarshal([]byte(`{"metadata": {"name": "p"}, "status": {`+c.status+`}}`), &p))
		if err := p.trouble(); !strings.Contains(fmt.Sprint(err), c.want) || errors.Is(err, ErrFull) != c.full {
			t.Errorf("%s: got %v, want %q", c.status, err, c.want)
		}
	}
}
