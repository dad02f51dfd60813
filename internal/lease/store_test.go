package lease

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

type fataler interface {
	Helper()
	Fatalf(string, ...any)
}

func must(t fataler, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func put(t fataler, dir, name, content string) {
	t.Helper()
	must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
}

func takeOver(t *testing.T, s *Store, request Takeover) Lease {
	t.Helper()
	l, err := s.TakeOver(t.Context(), request)
	must(t, err)
	return l
}

func TestReadsWhatHermesWrites(t *testing.T) {
	const human = `{"holder": "human", "viewer_id": "v", "since": 1798200000.25, "reason": "2FA", "epoch": 3, "other": [1]}`
	held := Lease{Human: true, ViewerID: "v", Since: time.UnixMilli(1798200000250), Reason: "2FA", Epoch: 3}
	for content, want := range map[string]Lease{
		human:                     held,
		"\uFEFF" + human + "\r\n": held,
		`{"holder": "agent", "viewer_id": null, "epoch": 4}`: {Epoch: 4},
		`{"holder": "agent", "epoch": 18446744073709551615}`: {Epoch: 1},
	} {
		dir := t.TempDir()
		put(t, dir, leaseFile, content)
		if got := NewStore(dir).Read(); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", content, got, want)
		}
	}
}

func TestNoFileMeansTheBotHolds(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "absent")
	if got := NewStore(dir).Read(); got.Human || got.Epoch != 0 {
		t.Errorf("got %+v", got)
	}
	if _, err := os.Stat(dir); err == nil {
		t.Error("reading created the directory")
	}
}

func TestDamagedFileLocksEveryoneOutAndKeepsTheCurtain(t *testing.T) {
	for _, content := range []string{"", `{"holder": "ag`, "null", "[]", `{"holder": "robot"}`, `{"HOLDER": "agent"}`, `{"holder": "agent", "epoch": -1}`} {
		s := NewStore(t.TempDir())
		takeOver(t, s, Takeover{ViewerID: "a", Private: true})
		put(t, s.dir, leaseFile, content)
		got := s.Read()
		if !got.Human || got.HeldBy("a") || got.HeldBy("") || !got.Private || got.Epoch != 2 || !strings.Contains(got.Damage, leaseFile) {
			t.Errorf("%q: got %+v", content, got)
		}
	}
}

func TestWritesWhatHermesReads(t *testing.T) {
	s := NewStore(filepath.Join(t.TempDir(), "screen"))
	fields := func() (got map[string]any) {
		data, err := os.ReadFile(filepath.Join(s.dir, leaseFile))
		must(t, errors.Join(err, json.Unmarshal(data, &got)))
		if since, _ := got["since"].(float64); time.Since(time.Unix(int64(since), 0)).Abs() > time.Minute {
			t.Errorf("since = %v", got["since"])
		}
		delete(got, "since")
		return got
	}
	held := takeOver(t, s, Takeover{ViewerID: "a", Name: "Zoë", Reason: "login", Private: true})
	want := map[string]any{"holder": "human", "viewer_id": "a", "reason": "login", "epoch": 1.0, "holder_name": "Zoë", "private": true}
	if got := fields(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := NewStore(s.dir).Read(); got.Name != "Zoë" || !got.Private || !got.Since.Equal(held.Since) {
		t.Errorf("after a restart: got %+v, want %+v", got, held)
	}
	_, err := s.HandBack(t.Context(), held, HandBack{}, true)
	must(t, err)
	want = map[string]any{"holder": "agent", "viewer_id": nil, "reason": "", "epoch": 2.0, "handback": map[string]any{"epoch": 1.0, "from": Hash("a")}}
	if got := fields(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	for name, mode := range map[string]os.FileMode{".": 0o700, leaseFile: 0o600, lockFile: 0o600, markFile: 0o600} {
		info, err := os.Stat(filepath.Join(s.dir, name))
		must(t, err)
		if info.Mode().Perm() != mode {
			t.Errorf("%s has mode %v", name, info.Mode())
		}
	}
}

func TestHolderCanOnlyMakeItsTakeoverMorePrivate(t *testing.T) {
	s := NewStore(t.TempDir())
	takeOver(t, s, Takeover{ViewerID: "a", Reason: "login"})
	takeOver(t, s, Takeover{ViewerID: "a", Private: true})
	if got := takeOver(t, s, Takeover{ViewerID: "a"}); !got.Private || got.Reason != "login" || got.Epoch != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestReconnectYieldsToALaterHolder(t *testing.T) {
	s := NewStore(t.TempDir())
	reconnect := Takeover{ViewerID: "a", Automatic: true}
	takeOver(t, s, reconnect)
	later := takeOver(t, s, Takeover{ViewerID: "b", Automatic: true})
	s = NewStore(s.dir)
	if got, err := s.TakeOver(t.Context(), reconnect); !errors.Is(err, ErrDisplaced) || !got.HeldBy("b") {
		t.Fatalf("got %+v, %v", got, err)
	}
	_, err := s.HandBack(t.Context(), later, HandBack{}, true)
	must(t, err)
	takeOver(t, s, reconnect)
	must(t, hermesChange(s.dir, "c"))
	if got, err := s.TakeOver(t.Context(), reconnect); !errors.Is(err, ErrDisplaced) {
		t.Fatalf("after Hermes gave control to another: got %+v, %v", got, err)
	}
}

func TestHandBackDoesNotEndALaterTakeover(t *testing.T) {
	s := NewStore(t.TempDir())
	first := takeOver(t, s, Takeover{ViewerID: "a"})
	takeOver(t, s, Takeover{ViewerID: "b"})
	if got, err := s.HandBack(t.Context(), first, HandBack{}, true); !errors.Is(err, ErrNotHolder) || !got.HeldBy("b") {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestChangeThatCannotBeStoredIsRefused(t *testing.T) {
	for _, name := range []string{leaseFile, markFile} {
		s := NewStore(t.TempDir())
		takeOver(t, s, Takeover{ViewerID: "a"})
		must(t, os.Symlink("/dev/full", filepath.Join(s.dir, name+".tmp")))
		_, err := s.TakeOver(t.Context(), Takeover{ViewerID: "b"})
		if err == nil || !strings.Contains(err.Error(), "no space left") {
			t.Errorf("%s: got %v", name, err)
		}
		if got := s.Read(); !got.HeldBy("a") || got.Epoch != 1 {
			t.Errorf("%s: the lease became %+v", name, got)
		}
	}
}

func TestChangeWaitsForTheLockAndReadDoesNot(t *testing.T) {
	s := NewStore(t.TempDir())
	lock := s.newLock()
	must(t, lock.Lock())
	defer unlock(lock)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if got, err := s.TakeOver(ctx, Takeover{ViewerID: "a"}); !errors.Is(err, context.DeadlineExceeded) || got.Human {
		t.Errorf("got %+v, %v", got, err)
	}
	put(t, s.dir, leaseFile, `{"holder": "human", "viewer_id": "b", "epoch": 1}`)
	if got := s.Read(); !got.HeldBy("b") {
		t.Errorf("got %+v", got)
	}
}

func TestClearingStaysOwedAcrossRestarts(t *testing.T) {
	s := NewStore(t.TempDir())
	takeOver(t, s, Takeover{ViewerID: "a"})
	must(t, hermesChange(s.dir, ""))
	s = NewStore(s.dir)
	epoch := s.Read().Epoch
	if s.MarkCleared(epoch - 1); !s.Uncleared() {
		t.Fatal("nothing is owed after Hermes handed back")
	}
	s.MarkCleared(epoch)
	s = NewStore(s.dir)
	if s.Read(); s.Uncleared() {
		t.Error("clearing is still owed")
	}
}
