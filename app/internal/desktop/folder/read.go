package folder

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/screenrelay/screenrelay/client"
)

// stalledAfter is how long a file must rest to count as no longer arriving.
const stalledAfter = time.Minute

func (f folder) list() (Answer, error) {
	entries, err := f.files.entries()
	marks, marksErr := f.private.entries()
	if err := cmp.Or(err, marksErr); err != nil {
		return Answer{}, err
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(b.modified.Compare(a.modified), cmp.Compare(a.name, b.name)) })
	listing := client.Folder{Files: []client.File{}, Path: f.files.Name(), Downloading: Path(f.files.Name()).landings()}
	for _, e := range entries {
		switch {
		case f.arriving(e):
			listing.Downloading++
		case usable(e.name) && !isDraft(e.name):
			listing.Files = append(listing.Files, e.describe(slices.ContainsFunc(marks, e.same)))
		}
	}
	text, err := json.Marshal(listing)
	return Answer{client.File{Size: int64(len(text))}, io.NopCloser(bytes.NewReader(text))}, err
}

// landings counts the downloads in progress below Landing.
func (p Path) landings() (count int) {
	_ = filepath.WalkDir(p.Landing(), func(_ string, found fs.DirEntry, err error) error { // usually there is no such directory
		if err == nil && found.Type().IsRegular() {
			if info, err := found.Info(); err == nil && time.Since(info.ModTime()) < stalledAfter {
				count++
			}
		}
		return nil
	})
	return count
}

func (e entry) describe(private bool) client.File {
	return client.File{Name: e.name, Size: e.size, Modified: e.modified.UTC().Truncate(time.Millisecond), Private: private}
}

func (e entry) same(other entry) bool { return e.inode == other.inode }

// arriving reports whether a file is still being written: by the browser, or by a program such as curl, which
// gives it its last name from the start.
func (f folder) arriving(e entry) bool {
	return time.Since(e.modified) < stalledAfter && (isDraft(e.name) || f.hasWriter(e.name))
}

// hasWriter asks for a read lease, which Linux refuses while any process has the file open for writing.
func (f folder) hasWriter(name string) bool {
	file, _, err := f.files.open(name, os.O_RDONLY)
	if err != nil {
		return false
	}
	defer file.Close()
	_, err = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_RDLCK)
	return errors.Is(err, unix.EAGAIN)
}

func (f folder) get(name string) (Answer, error) {
	found, err := f.files.find(name)
	if err != nil {
		return Answer{}, err
	}
	if isDraft(name) || f.arriving(found) {
		return Answer{}, refuse(CodeNoFile, "%q is not whole yet; wait until the folder lists it", name)
	}
	file, opened, err := f.files.open(name, os.O_RDONLY)
	if err != nil {
		return Answer{}, err
	}
	return Answer{opened.describe(false), file}, nil
}
