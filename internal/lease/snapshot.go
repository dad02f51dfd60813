package lease

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// The fingerprints of a lease file that has no content to hash.
const (
	missing    = "missing"
	unreadable = "unreadable"
)

// snapshot is one reading of the lease file.
type snapshot struct {
	data        []byte
	err         error
	fingerprint string
}

func snapshotOf(data []byte) snapshot {
	sum := sha256.Sum256(data)
	return snapshot{data: data, fingerprint: hex.EncodeToString(sum[:16])}
}

func (s snapshot) lease() Lease {
	if s.fingerprint == missing {
		return Lease{}
	}
	l, err := Lease{}, s.err
	if err == nil {
		l, err = decode(s.data)
	}
	if err != nil {
		return Lease{Human: true, Damage: err.Error()}
	}
	return l
}

// reader reads the lease file. A process that is out of descriptors cannot open it, which says nothing of the file.
// It can still see that the file is the one that it read last.
type reader struct {
	path     string
	last     snapshot
	lastInfo fs.FileInfo // nil if unknown
}

func (r *reader) read() snapshot {
	var data []byte
	info, err := os.Stat(r.path) // first, or a file that is replaced meanwhile would be known by its forerunner's content
	if err == nil {
		data, err = readFile(r.path)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return snapshot{fingerprint: missing}
	case starved(err) && r.isLast(info):
		return r.last
	case err != nil:
		return snapshot{err: err, fingerprint: unreadable}
	}
	r.last, r.lastInfo = snapshotOf(data), info
	return r.last
}

func starved(err error) bool {
	return errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) || errors.Is(err, syscall.ENOMEM)
}

func (r *reader) isLast(info fs.FileInfo) bool {
	return os.SameFile(info, r.lastInfo) && info.Size() == r.lastInfo.Size() && info.ModTime().Equal(r.lastInfo.ModTime())
}

// remember notes what has just been written, under the lock that keeps other writers out.
func (r *reader) remember(file snapshot) {
	r.last = file
	r.lastInfo, _ = os.Stat(r.path) // without it, the file must be opened to be known
}
