package statedir

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

func open(t *testing.T) Dir {
	t.Helper()
	dir, err := Open(filepath.Join(t.TempDir(), "state"))
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestRacersAgreeOnOnePrivateKey(t *testing.T) {
	dir := open(t)
	keys := make([]string, 16)
	var racers sync.WaitGroup
	for i := range keys {
		racers.Go(func() {
			var err error
			if keys[i], err = dir.Key(); err != nil {
				t.Error(err)
			}
		})
	}
	racers.Wait()
	if distinct := slices.Compact(keys); len(distinct) != 1 {
		t.Errorf("%d different keys", len(distinct))
	}
	for path, want := range map[string]os.FileMode{string(dir): 0o700, dir.join("key"): 0o600} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v; want mode %v", path, info, err, want)
		}
	}
	if entries, _ := os.ReadDir(string(dir)); len(entries) != 1 {
		t.Errorf("drafts were left behind: %v", entries)
	}
}

func TestEmptyKeyIsRefusedUntilRotated(t *testing.T) {
	dir := open(t)
	if err := os.WriteFile(dir.join("key"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := dir.Key(); err == nil || !strings.Contains(err.Error(), "--rotate") {
		t.Errorf("got %v", err)
	}
	if err := dir.RotateKey(); err != nil {
		t.Fatal(err)
	}
	if _, err := dir.Key(); err != nil {
		t.Error(err)
	}
}

func TestOneRelayAtATime(t *testing.T) {
	dir := open(t)
	for range 2 {
		first, err := dir.Lock()
		if err != nil {
			t.Fatal(err)
		}
		if _, err := dir.Lock(); err == nil || !strings.Contains(err.Error(), "another relay") {
			t.Errorf("second lock gave %v", err)
		}
		first.Close()
	}
}
