package lease

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"

	"github.com/screenrelay/screenrelay/internal/atomicfile"
)

const (
	leaseFile = "lease.json"
	lockFile  = "lease.lock"
	markFile  = "lease.epoch"

	maxFileSize = 1 << 20
)

// mark is our own record beside lease.json, which may be half written, deleted, or have its epoch reset by Hermes.
type mark struct {
	Epoch       uint64 `json:"epoch"`       // the highest announced
	Fingerprint string `json:"fingerprint"` // of the lease file that had that epoch
	Uncleared   bool   `json:"uncleared"`   // a human has held the screen since it was last cleared

	Privacy privacy `json:"privacy,omitempty"` // of the lease that had that epoch
}

// privacy is empty where it is not known.
type privacy string

const (
	private privacy = "private"
	public  privacy = "public"
)

func privacyOf(l Lease) privacy {
	if l.Private {
		return private
	}
	return public
}

// readMark takes a mark that is absent or damaged as that of an untouched screen.
func readMark(dir string) mark {
	var m mark
	data, err := readFile(filepath.Join(dir, markFile))
	if err != nil || json.Unmarshal(data, &m) != nil || m.Epoch > 2*maxEpoch {
		return mark{Fingerprint: missing}
	}
	return m
}

func (m mark) fileIn(dir string) atomicfile.File {
	data, _ := json.Marshal(m) // strings and numbers always encode
	return atomicfile.File{Path: filepath.Join(dir, markFile), Data: data}
}

func readFile(path string) ([]byte, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(f, maxFileSize))
	return data, errors.Join(err, f.Close())
}
