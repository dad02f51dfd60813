package folder

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/screenrelay/screenrelay/app/internal/disk"
	"github.com/screenrelay/screenrelay/client"
)

// abandonedAfter is the age at which a file that never arrived is taken for what a crash left.
const abandonedAfter = time.Hour

var errDiskFull = refuse(CodeDiskFull, "the disk of the screen's folder is full, but for a reserve of %d MiB; delete some files", disk.Reserve>>20)

// put writes a draft outside the folder, and links it in once it is whole. A private file's draft stays, as its mark.
func (f folder) put(r Request, content io.Reader) (file client.File, err error) {
	f.dropAbandoned()
	drafts, draft := f.incoming, rand.Text()
	if r.Private {
		drafts = f.private
	}
	defer func() {
		if err != nil || !r.Private {
			_ = drafts.remove(draft) // or it is dropped later, as abandoned or private
		}
	}()
	if err := drafts.write(draft, content); err != nil {
		return file, err
	}
	if err := f.lock(); err != nil {
		return file, err
	}
	written, err := drafts.find(draft)
	if err != nil {
		return file, err
	}
	if written.name, err = f.admit(drafts, draft, r); err != nil {
		return file, err
	}
	return written.describe(r.Private), f.files.Sync()
}

// admit links a draft into the folder, and returns its name there. A private file replaces only another private one,
// since what it replaced would be lost with it.
func (f folder) admit(drafts directory, draft string, r Request) (name string, err error) {
	old, _ := f.files.find(r.Name) // there may be none
	if !r.Beside && (!r.Private || f.isPrivate(old)) {
		return r.Name, f.replace(drafts, draft, r.Name, old)
	}
	for n := 0; ; n++ {
		name = numbered(r.Name, n)
		if err := drafts.link(draft, f.files, name); !errors.Is(err, fs.ErrExist) {
			return name, err
		}
	}
}

// replace renames a spare link to the draft, as only a rename replaces a file in one step.
func (f folder) replace(drafts directory, draft, name string, old entry) error {
	spare := rand.Text()
	if err := drafts.link(draft, f.incoming, spare); err != nil {
		return err
	}
	err := unix.Renameat(f.incoming.fd(), spare, f.files.fd(), name)
	if errors.Is(err, unix.EISDIR) {
		err = refuse(CodeBadName, "%q is a directory in the screen's folder; choose another name", name)
	}
	if err != nil {
		return errors.Join(err, f.incoming.remove(spare))
	}
	return f.unmark(old)
}

func (d directory) write(name string, content io.Reader) error {
	file, _, err := d.open(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL)
	if err != nil {
		return err
	}
	if _, err = io.CopyBuffer(sparing{file}, content, make([]byte, 256<<10)); err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// sparing writes to a file while that leaves the disk its reserve.
type sparing struct{ file *os.File }

func (s sparing) Write(p []byte) (int, error) {
	if disk.RoomFor(s.file).Bytes < disk.Reserve+int64(len(p)) {
		return 0, errDiskFull
	}
	return s.file.Write(p)
}

func (f folder) dropAbandoned() {
	drafts, _ := f.incoming.entries() // it is only housekeeping
	for _, draft := range drafts {
		if time.Since(draft.modified) > abandonedAfter {
			_ = f.incoming.remove(draft.name)
		}
	}
}
