package lease

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
)

const (
	leaseFile = "lease.json"
	lockFile  = "lease.lock"
	markFile  = "lease.epoch"

	maxFileSize = 1 << 20
)

// mark is what lease.json cannot be trusted to remember, since it may be torn, deleted, or counted anew by Hermes.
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

func stageMark(dir string, m mark) error {
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return stage(dir, markFile, data)
}

func readFile(path string) ([]byte, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(f, maxFileSize))
	return data, errors.Join(err, f.Close())
}

// stage puts a file's next content on disk beside it, for publish.
func stage(dir, name string, data []byte) error {
	f, err := os.OpenFile(filepath.Join(dir, name+".tmp"), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if _, err = f.Write(data); err == nil {
		err = f.Sync()
	}
	return errors.Join(err, f.Close())
}

// publish puts staged files in place, in order, and returns once that would survive a power cut.
func publish(dir string, names ...string) error {
	for _, name := range names {
		path := filepath.Join(dir, name)
		if err := os.Rename(path+".tmp", path); err != nil {
			return err
		}
	}
	d, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(d.Sync(), d.Close())
}
