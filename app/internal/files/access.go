package files

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/screenrelay/screenrelay/app/internal/desktop/folder"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/relay"
)

// maxListing bounds what a sandbox can make the relay hold, in bytes.
const maxListing = 64 << 20

// Why a call is refused.
var (
	ErrNotHolder  = errors.New("only the person in control can use the screen's files; take over first")
	ErrTooLarge   = fmt.Errorf("the file is over the limit of %d GiB", client.MaxFile>>30)
	errNotPrivate = fmt.Errorf("%w: only a private takeover can have files that end with it", relay.ErrBadInput)
)

// An Access is one caller's use of the files, which ends when control changes hands.
type Access struct {
	store   *Store
	ctx     context.Context
	allowed func(relay.Lease) error
	private takeover // the caller's, if that is private
}

// Context ends with the access.
func (a *Access) Context() context.Context { return a.ctx }

// check rereads the lease, since another process may have changed it.
func (a *Access) check() error {
	return cmp.Or(a.allowed(a.store.Screen.Lease()), context.Cause(a.ctx))
}

func (a *Access) do(request folder.Request, content io.Reader) (folder.Answer, error) {
	if err := request.Check(); err != nil { // before a sandbox is troubled
		return folder.Answer{}, err
	}
	a.store.Touch()
	if request.Private {
		done, err := a.store.privacy.begin(a.private, a.check)
		if err != nil {
			return folder.Answer{}, err
		}
		defer done()
	}
	answer, err := a.store.Folder.Files(a.ctx, request, content)
	if err != nil {
		return answer, cmp.Or(a.check(), err)
	}
	return answer, nil
}

// List returns what the folder holds.
func (a *Access) List() (listing client.Folder, err error) {
	answer, err := a.do(folder.Request{Op: folder.List}, nil)
	if err != nil {
		return listing, err
	}
	defer answer.Content.Close()
	if err := json.NewDecoder(io.LimitReader(answer.Content, maxListing)).Decode(&listing); err != nil {
		return listing, folder.AsError(err)
	}
	return listing, nil
}

// Get calls send with a file and its content, which can be read only while the access lasts.
func (a *Access) Get(name string, send func(client.File, io.Reader) error) error {
	answer, err := a.do(folder.Request{Op: folder.Get, Name: name}, nil)
	if err != nil {
		return err
	}
	defer answer.Content.Close()
	if err := a.check(); err != nil {
		return err
	}
	return send(answer.File, &transfer{access: a, content: io.LimitReader(answer.Content, answer.Size), room: answer.Size})
}

// PutOptions say what becomes of a file that is put.
type PutOptions struct {
	Keep   bool // it outlasts a private takeover
	Beside bool // a name that is taken gets a number
}

// Put stores a file, and nothing unless it arrives whole while the access lasts.
func (a *Access) Put(name string, content io.Reader, o PutOptions) (client.File, error) {
	arriving := &transfer{access: a, content: content, room: client.MaxFile}
	answer, err := a.do(folder.Request{Op: folder.Put, Name: name, Private: a.private != "" && !o.Keep, Beside: o.Beside}, arriving)
	return answer.File, cmp.Or(arriving.failure, err)
}

// Keep says whether a file outlasts the caller's private takeover.
func (a *Access) Keep(name string, keep bool) (client.File, error) {
	if !keep && a.private == "" {
		return client.File{}, errNotPrivate
	}
	answer, err := a.do(folder.Request{Op: folder.Mark, Name: name, Private: !keep}, nil)
	return answer.File, err
}

// Delete erases a file.
func (a *Access) Delete(name string) error {
	_, err := a.do(folder.Request{Op: folder.Delete, Name: name}, nil)
	return err
}

// A transfer passes on content while an access lasts. It checks after each read, so the end is checked too.
type transfer struct {
	access  *Access
	content io.Reader
	room    int64
	failure error // which the folder would report as its own
}

func (t *transfer) Read(p []byte) (int, error) {
	n, err := t.content.Read(p)
	t.access.store.Touch()
	if t.room -= int64(n); t.room < 0 {
		err = ErrTooLarge
	}
	if err = cmp.Or(t.access.check(), err); err != nil && !errors.Is(err, io.EOF) {
		t.failure = err
		return 0, err
	}
	return n, err
}
