package workload_test

import (
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/workload"
)

func TestEachWorkloadChangesTheScreen(t *testing.T) {
	for _, name := range []string{workload.Browsing, workload.Terminal, workload.Typing, workload.Motion} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			x := rig.StartXvnc(t, rig.XvncOptions{Size: workload.Size})
			script := workload.Prepare(t, name, x.Display)
			for _, action := range script[:2] {
				before := x.WaitStill()
				action.Do()
				rig.Eventually(t, "the effect of "+action.Name, func() bool { return rig.Compare(before, x.Screenshot()) != nil })
			}
		})
	}
}
