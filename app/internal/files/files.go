// Package files decides who may use a screen's folder of files, and when: the bot behind its fence, and the person
// who holds control. It erases what a person put there in private when their takeover ends.
package files

import (
	"context"
	"io"
	"log/slog"

	"github.com/screenrelay/screenrelay/app/internal/desktop/folder"
	"github.com/screenrelay/screenrelay/relay"
)

// A Folder carries out requests where the files are, which may be in a sandbox.
type Folder interface {
	Files(context.Context, folder.Request, io.Reader) (folder.Answer, error)
	// Place names where that is now.
	Place() string
}

// Here is a Folder on this machine.
type Here folder.Path

// Files needs no context, since its content is all that it can wait for.
func (h Here) Files(_ context.Context, request folder.Request, content io.Reader) (folder.Answer, error) {
	return folder.Path(h).Do(request, content)
}

// Place is the same wherever the state directory is moved, since the files go with that.
func (Here) Place() string { return "local" }

// Options are what a Store works with.
type Options struct {
	Screen *relay.Screen
	Folder Folder
	Touch  func() // notes that the desktop is in use
	// OnUse, if set, hears of each call, with a context that ends when the call does.
	OnUse func(context.Context)
	Dir   string // the screen's, on this machine
	Log   *slog.Logger
}

// A Store is one screen's files. It is safe for concurrent use.
type Store struct {
	Options
	privacy privacy
}

// Open returns the store. Call Run for as long as it is in use.
func Open(o Options) *Store {
	s := &Store{Options: o}
	s.privacy.load(o.Dir, o.Folder.Place)
	return s
}

// AsBot lets the bot do some work behind its fence. After an error, whatever the work produced must be discarded.
func (s *Store) AsBot(ctx context.Context, work func(*Access) error) error {
	return s.Screen.Bot().Fence(func(epoch uint64) error {
		return s.admit(ctx, work, &Access{allowed: func(now relay.Lease) error {
			if now.Epoch != epoch || now.Human {
				return relay.ErrHumanHasControl
			}
			return nil
		}})
	})
}

// AsHolder lets a viewer do some work for as long as their takeover lasts.
func (s *Store) AsHolder(ctx context.Context, viewerID string, work func(*Access) error) error {
	began := s.Screen.Lease()
	access := &Access{allowed: func(now relay.Lease) error {
		if !now.HeldBy(viewerID) || takeoverOf(now) != takeoverOf(began) {
			return ErrNotHolder
		}
		return nil
	}}
	if began.Private {
		access.private = takeoverOf(began)
	}
	return s.admit(ctx, work, access)
}

// AsAdmin lets an admin do some work, except during a private takeover, whose files are its holder's alone.
func (s *Store) AsAdmin(ctx context.Context, work func(*Access) error) error {
	return s.admit(ctx, work, &Access{allowed: func(now relay.Lease) error {
		if now.Human && now.Private {
			return relay.ErrHumanHasControl
		}
		return nil
	}})
}

func (s *Store) admit(ctx context.Context, work func(*Access) error, access *Access) error {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	access.store, access.ctx = s, ctx
	if err := access.check(); err != nil {
		return err
	}
	if s.OnUse != nil {
		s.OnUse(ctx)
	}
	go func() {
		for {
			changed := s.Screen.Changed()
			if err := access.check(); err != nil {
				end(err)
			}
			select {
			case <-changed:
			case <-ctx.Done():
				return
			}
		}
	}()
	if err := s.Clear(ctx); err != nil {
		return err
	}
	return work(access)
}
