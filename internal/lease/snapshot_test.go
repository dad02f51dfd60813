package lease

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

// starve leaves the process without a descriptor to open while it calls do.
func starve(t *testing.T, do func()) {
	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit))
	must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Max: limit.Max}))
	defer func() { must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit)) }()
	do()
}

func TestALackOfDescriptorsIsNoDamage(t *testing.T) {
	s := NewStore(t.TempDir())
	s.Read()
	starve(t, func() {
		if got := s.Read(); got.Human || got.Epoch != 0 {
			t.Errorf("without a file: %+v", got)
		}
	})
	held := takeOver(t, s, Takeover{ViewerID: "a"})
	starve(t, func() {
		if got := s.Read(); !got.HeldBy("a") || got.Epoch != held.Epoch {
			t.Errorf("got %+v, want %+v", got, held)
		}
	})

	_, err := s.HandBack(t.Context(), held, HandBack{}, true)
	must(t, err)
	takeOver(t, NewStore(s.dir), Takeover{ViewerID: "b"})
	starve(t, func() {
		if got := s.Read(); !got.Human {
			t.Errorf("a change that could not be read left the bot in control: %+v", got)
		}
	})
}

func TestADamagedLeaseKeepsItsPrivacyAcrossRestarts(t *testing.T) {
	const markOfVersion1 = `{"epoch":1,"fingerprint":"00","uncleared":true}`
	for _, c := range []struct {
		private, want bool
		mark          string
	}{{true, true, ""}, {false, false, ""}, {true, true, markOfVersion1}, {true, true, "{torn"}} {
		s := NewStore(t.TempDir())
		takeOver(t, s, Takeover{ViewerID: "a", Private: c.private})
		must(t, os.WriteFile(filepath.Join(s.dir, leaseFile), []byte("{torn"), 0o600))
		if c.mark != "" {
			must(t, os.WriteFile(filepath.Join(s.dir, markFile), []byte(c.mark), 0o600))
		}
		for range 2 {
			if got := NewStore(s.dir).Read(); got.Private != c.want {
				t.Errorf("%+v: got %+v", c, got)
			}
		}
	}
}
