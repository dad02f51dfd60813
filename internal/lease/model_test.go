package lease

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// churnDirVariable makes the test binary a relay that changes the lease until it is killed.
const churnDirVariable = "LEASE_TEST_CHURN_DIR"

func TestMain(m *testing.M) {
	if dir := os.Getenv(churnDirVariable); dir != "" {
		churn(NewStore(dir))
	}
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "20")
	os.Exit(m.Run())
}

// hermesChange follows Hermes' rules, sharing no code with the store. An empty viewer hands back.
func hermesChange(dir, viewer string) error {
	lock, err := os.OpenFile(filepath.Join(dir, "lease.lock"), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	path := filepath.Join(dir, "lease.json")
	var old struct{ Epoch int }
	data, _ := os.ReadFile(path)
	_ = json.Unmarshal(data, &old) // after a torn or deleted file it counts from 0
	holder := `"holder": "agent", "viewer_id": null`
	if viewer != "" {
		holder = fmt.Sprintf(`"holder": "human", "viewer_id": %q`, viewer)
	}
	data = fmt.Appendf(nil, `{%s, "since": %f, "reason": "", "epoch": %d}`, holder, float64(time.Now().UnixMicro())/1e6, old.Epoch+1)
	return errors.Join(os.WriteFile(path+".tmp", data, 0o600), os.Rename(path+".tmp", path))
}

const nobody = "(damaged)"

func holderOf(l Lease) string {
	if l.Damage != "" {
		return nobody
	}
	return l.ViewerID
}

// model is two relays and a Hermes on one directory, beside what they should all believe.
type model struct {
	dir     string
	relays  [2]*Store
	holder  string // "" is the bot
	epoch   uint64 // the highest announced
	changed bool   // since the last check
}

func (m *model) relay(t *rapid.T) *Store { return m.relays[rapid.IntRange(0, 1).Draw(t, "relay")] }

func drawViewer(t *rapid.T) string {
	return rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "viewer")
}

func (m *model) become(holder string) { m.holder, m.changed = holder, m.changed || holder != m.holder }

func (m *model) TakeOver(t *rapid.T) {
	viewer := drawViewer(t)
	_, err := m.relay(t).TakeOver(context.Background(), Takeover{ViewerID: viewer})
	must(t, err)
	m.become(viewer)
}

func (m *model) HandBack(t *rapid.T) {
	s := m.relay(t)
	_, err := s.HandBack(context.Background(), s.Read(), HandBack{}, true)
	must(t, err)
	m.become("")
}

func (m *model) Hermes(t *rapid.T) {
	m.holder, m.changed = rapid.SampledFrom([]string{"", "a", "h"}).Draw(t, "viewer"), true
	must(t, hermesChange(m.dir, m.holder))
}

func (m *model) Tear(t *rapid.T) {
	put(t, m.dir, leaseFile, `{"holder": "agent", "epo`)
	m.become(nobody)
}

func (m *model) Delete(*rapid.T) {
	m.holder, m.changed = "", os.Remove(filepath.Join(m.dir, leaseFile)) == nil
}

// Crash restarts both relays, one of which died in a takeover: before its first rename, or between the two.
func (m *model) Crash(t *rapid.T) {
	if rapid.Bool().Draw(t, "between the renames") {
		oldMark, _ := os.ReadFile(filepath.Join(m.dir, markFile))
		m.TakeOver(t)
		put(t, m.dir, markFile, string(oldMark))
	} else {
		put(t, m.dir, leaseFile+".tmp", `{"holder": "human", "viewer_id": "a longer name than any that is written over it`)
	}
	m.relays = [2]*Store{NewStore(m.dir), NewStore(m.dir)}
}

// Contend races take-overs and hand-backs. Their answers must form one history, with no epoch skipped or given twice.
func (m *model) Contend(t *rapid.T) {
	answers := make([]Lease, rapid.IntRange(2, 6).Draw(t, "contenders"))
	errs := make([]error, len(answers))
	var wg sync.WaitGroup
	for i := range answers {
		s, viewer, handBack := m.relay(t), drawViewer(t), rapid.Bool().Draw(t, "hand back")
		wg.Go(func() {
			if !handBack {
				answers[i], errs[i] = s.TakeOver(context.Background(), Takeover{ViewerID: viewer})
			} else if answers[i], errs[i] = s.HandBack(context.Background(), s.Read(), HandBack{}, true); errors.Is(errs[i], ErrNotHolder) {
				errs[i] = nil
			}
		})
	}
	wg.Wait()
	must(t, errors.Join(errs...))
	history := map[uint64]string{m.epoch: m.holder}
	for _, l := range answers {
		if other, seen := history[l.Epoch]; seen && other != holderOf(l) {
			t.Fatalf("epoch %d went to both %q and %q", l.Epoch, other, holderOf(l))
		}
		history[l.Epoch] = holderOf(l)
	}
	m.epoch += uint64(len(history) - 1)
	var found bool
	if m.holder, found = history[m.epoch]; !found {
		t.Fatalf("epochs were skipped: %v", history)
	}
}

func (m *model) Check(t *rapid.T) {
	if m.changed {
		m.epoch, m.changed = m.epoch+1, false
	}
	for i, s := range m.relays {
		if got := s.Read(); holderOf(got) != m.holder || got.Human != (m.holder != "") || got.Epoch != m.epoch {
			t.Fatalf("relay %d has %+v, want holder %q at epoch %d", i, got, m.holder, m.epoch)
		}
	}
}

func TestModel(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		dir := t.TempDir()
		rt.Repeat(rapid.StateMachineActions(&model{dir: dir, relays: [2]*Store{NewStore(dir), NewStore(dir)}}))
	})
}

// churn prints the epoch of each change once it is answered.
func churn(s *Store) {
	for i := 0; ; i++ {
		l, err := s.TakeOver(context.Background(), Takeover{ViewerID: strconv.Itoa(i)})
		if err == nil && i%2 == 0 {
			l, err = s.HandBack(context.Background(), l, HandBack{}, true)
		}
		if err != nil {
			panic(err)
		}
		fmt.Println(l.Epoch)
	}
}

func TestKilledWriterLosesNothingItAnswered(t *testing.T) {
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	var answered uint64
	for round := range 12 {
		cmd := exec.CommandContext(t.Context(), os.Args[0])
		cmd.Env = append(os.Environ(), churnDirVariable+"="+dir)
		out, err := cmd.StdoutPipe()
		must(t, errors.Join(err, cmd.Start()))
		lines := bufio.NewScanner(out)
		for n := 0; lines.Scan(); n++ {
			epoch, _ := strconv.ParseUint(lines.Text(), 10, 64)
			if epoch <= answered {
				t.Fatalf("epoch %d follows %d", epoch, answered)
			}
			if answered = epoch; n == 0 {
				time.AfterFunc(time.Duration(random.IntN(5000))*time.Microsecond, func() { _ = cmd.Process.Kill() })
			}
		}
		if err := cmd.Wait(); cmd.ProcessState.Exited() {
			t.Fatalf("the writer ended by itself: %v", err)
		}
		if round%3 == 2 {
			must(t, os.Remove(filepath.Join(dir, leaseFile)))
		}
		if got := NewStore(dir).Read(); got.Damage != "" || got.Epoch < answered {
			t.Fatalf("got %+v after epoch %d was answered", got, answered)
		}
	}
}
