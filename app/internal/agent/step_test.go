package agent

import "testing"

func TestOnlyEditingKeysHaveNoLaterResult(t *testing.T) {
	for keys, want := range map[string]bool{
		"a": true, "shift+Tab": true, "BackSpace": true, "Page_Down": true, "ArrowLeft": true, "ctrl+a": true, "Return Down": true,
		"Return": false, "Down Return": false, "space": false, "F5": false, "alt+Left": false, "ctrl+r": false, "ctrl+Tab": false,
	} {
		if got := editingKey.MatchString(keys); got != want {
			t.Errorf("%s: %v", keys, got)
		}
	}
}
