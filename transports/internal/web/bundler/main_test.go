package main

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestTheBundleIsBuiltFromTheSource(t *testing.T) {
	t.Chdir("..")
	want, err := build(source)
	rig.Check(t, err)
	entries, err := os.ReadDir(output)
	rig.Check(t, err)
	got := map[string][]byte{}
	for _, entry := range entries {
		got[entry.Name()], err = os.ReadFile(filepath.Join(output, entry.Name()))
		rig.Check(t, err)
	}
	if !maps.EqualFunc(got, want, bytes.Equal) {
		t.Error("the bundle differs from its source: run `go generate ./transports/...`, and commit the result")
	}
}
