package audit

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestTheLogKeepsItsNewestEntriesWithinItsLimit(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "audit.jsonl")
	batch, epoch := make([]entry, 100), uint64(0)
	for range 100 { // 21 MB
		for i := range batch {
			epoch++
			batch[i] = entry{Event: "takeover", Epoch: epoch, tenure: tenure{Reason: strings.Repeat("x", maxText)}}
		}
		rig.Check(t, appendEntries(path, batch))
	}
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	var kept []byte
	for _, file := range files {
		text, err := os.ReadFile(file)
		rig.Check(t, err)
		kept = append(kept, text...)
	}
	if len(kept) < 8<<20 || len(kept) > 16<<20 || lastEntry(path).Epoch != epoch {
		t.Errorf("%v hold %d bytes, and end at epoch %d of %d", files, len(kept), lastEntry(path).Epoch, epoch)
	}
}

func TestALogFromBeforeTheLimitStaysWhole(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "audit.jsonl")
	old := bytes.Repeat([]byte(`{"time":"2026-12-25T19:40:02.118Z","screen":"desk","event":"takeover","epoch":1,"name":"Ada"}`+"\n"), 300_000)
	rig.Check(t, os.WriteFile(path, old, 0o600))
	if name := Open(path, "desk").last.Name; name != "Ada" {
		t.Errorf("the open takeover is that of %q", name)
	}
	rig.Check(t, appendEntries(path, []entry{{Event: "end", Epoch: 2}}))
	if kept, _ := os.ReadFile(filepath.Join(dir, "audit.previous.jsonl")); !bytes.Equal(kept, old) || lastEntry(path).Epoch != 2 {
		t.Errorf("%d of %d bytes were kept, and the log ends with %+v", len(kept), len(old), lastEntry(path))
	}
	rig.Check(t, os.Remove(path)) // as after a crash between the rename and the write
	if name := lastEntry(path).Name; name != "Ada" {
		t.Errorf("without the newer file, the open takeover is that of %q", name)
	}
}
