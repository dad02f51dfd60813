// Package folder works on a screen's folder of files, on the machine where its desktop runs. Programs there can put
// anything in it, so it is reached by descriptor, and no symbolic link is followed.
package folder

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/screenrelay/screenrelay/client"
)

// Variable holds the folder's path in the environment of the desktop and its browser.
const Variable = "SCREENRELAY_FILES"

// Path is where a folder is. Beside it are two more: one for files that are still arriving, and one with a second
// link to each private file, by which that is known under any name.
type Path string

const incomingSuffix, privateSuffix = ".incoming", ".private"

// In returns the folder of the screen or desktop whose directory is dir.
func In(dir string) Path { return Path(filepath.Join(dir, "files")) }

// Landing is a directory beside the folder, below which a browser may keep downloads that are to be put in it.
func (p Path) Landing() string { return filepath.Join(string(p)+incomingSuffix, "downloads") }

// An Op is something to do with a folder.
type Op string

// The operations.
const (
	List         Op = "list" // its content is a client.Folder in JSON
	Get          Op = "get"
	Put          Op = "put"
	Delete       Op = "delete"
	Mark         Op = "mark" // makes a file private or not
	ErasePrivate Op = "erase"
)

// A Request is an operation with its arguments, in a form that can be sent to a sandbox.
type Request struct {
	Op      Op
	Name    string
	Private bool
	Beside  bool // Put numbers a name that is taken, rather than replace the file
}

// An Answer tells of the file that a request was about.
type Answer struct {
	client.File
	Content io.ReadCloser `json:"-"` // of List and Get: Size bytes
}

// The codes of an Error.
const (
	CodeBadName  = "bad_request"
	CodeNoFile   = "no_such_file"
	CodeDiskFull = "disk_full"
	CodeFailed   = "files_failed"
)

// An Error says why a request was not carried out.
type Error struct{ Code, Message string }

func (e *Error) Error() string { return e.Message }

func refuse(code, format string, args ...any) *Error {
	return &Error{code, fmt.Sprintf(format, args...)}
}

// AsError gives any failure of a folder a code.
func AsError(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	if errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) {
		return errDiskFull
	}
	return refuse(CodeFailed, "cannot use the screen's folder of files: %v", err)
}

// Do carries out a request. Put stores content, and nothing unless that is read to its end.
func (p Path) Do(r Request, content io.Reader) (answer Answer, err error) {
	if err := r.Check(); err != nil {
		return answer, err
	}
	if answer, err = p.do(r, content); err != nil {
		return Answer{}, AsError(err)
	}
	return answer, nil
}

func (p Path) do(r Request, content io.Reader) (answer Answer, err error) {
	f, err := p.open()
	if err != nil {
		return answer, err
	}
	defer f.close()
	switch r.Op {
	case List:
		return f.list()
	case Get:
		return f.get(r.Name)
	case Put:
		answer.File, err = f.put(r, content)
	case Delete:
		err = f.delete(r.Name)
	case Mark:
		answer.File, err = f.mark(r.Name, r.Private)
	case ErasePrivate:
		err = f.erasePrivate()
	default:
		err = fmt.Errorf("it cannot %s", r.Op)
	}
	return answer, err
}

// Make makes the folder, unless it is there.
func (p Path) Make() error {
	f, err := p.open()
	f.close()
	return err
}

// folder is an open Path.
type folder struct{ files, incoming, private directory }

func (p Path) open() (f folder, err error) {
	var errs [3]error
	f.files, errs[0] = openDirectory(string(p))
	f.incoming, errs[1] = openDirectory(string(p) + incomingSuffix)
	f.private, errs[2] = openDirectory(string(p) + privateSuffix)
	if err = cmp.Or(errs[:]...); err != nil {
		f.close()
	}
	return f, err
}

func (f folder) close() {
	f.files.Close()
	f.incoming.Close()
	f.private.Close()
}

// lock keeps other requests from changing names until the folder is closed.
func (f folder) lock() error { return unix.Flock(f.files.fd(), unix.LOCK_EX) }

func (f folder) delete(name string) error {
	if err := f.lock(); err != nil {
		return err
	}
	found, err := f.files.find(name)
	if err != nil {
		return err
	}
	if err := f.files.remove(name); err != nil {
		return err
	}
	return f.unmark(found)
}
