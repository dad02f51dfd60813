// Package service creates and erases screens on request, and keeps the browser profiles that outlive them, as
// docs/service.md describes. Each step is noted in the screen's directory first, so the next relay finishes what a crash cut short.
package service

import (
	"context"
	"fmt"
	"net/http"
	"runtime"
	"sync"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/disk"
	"github.com/screenrelay/screenrelay/app/internal/screens"
	"github.com/screenrelay/screenrelay/app/internal/series"
	"github.com/screenrelay/screenrelay/client"
)

// A Service is one relay's. It is safe for concurrent use.
type Service struct {
	life     context.Context // of all work, which goes on when its caller hangs up
	cfg      config.Config
	set      *screens.Set
	starters chan struct{} // full while this machine starts all the desktops that it can at once
	diskRoom func(path string) (disk.Room, error)
	counts   counts
	working  sync.WaitGroup

	mu      sync.Mutex
	tenants map[string]*tenant
	erasing map[string]bool // saved profiles
}

// A tenant is a created screen, from its admission until its files are gone.
type tenant struct {
	record
	job      *job  // under way, if any
	reserved int64 // the bytes of memory that it is about to take
	retry    backoff
}

// A job is the start or the end of a screen. Only one runs on a screen at a time.
type job struct {
	done chan struct{}
	err  error // once done
}

// Open serves the screens that were created earlier, and begins to erase those whose creation or deletion was cut short.
func Open(life context.Context, cfg config.Config, set *screens.Set, metrics series.Set) *Service {
	s := &Service{
		life: life, cfg: cfg, set: set, starters: make(chan struct{}, runtime.GOMAXPROCS(0)), diskRoom: disk.RoomAt,
		tenants: map[string]*tenant{}, erasing: map[string]bool{},
	}
	s.measure(metrics)
	if err := set.Dir.EmptyTrash(); err != nil {
		set.Log.Error("cannot finish erasing what was deleted", "err", err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range Names(set.Dir) {
		r, err := readRecord(set.Dir, name)
		if err != nil {
			set.Log.Error("cannot serve a created screen", "screen", name, "err", err)
			s.tenants[name] = &tenant{record: standIn(cfg, name)}
			continue
		}
		t := &tenant{record: r}
		if s.tenants[name] = t; r.Phase != serving {
			s.beginLocked(t, func() error { return s.erase(t) })
		} else if err := set.Add(r.spec(set.Dir)); err != nil {
			set.Log.Error("cannot serve a created screen", "screen", name, "err", err)
		}
	}
	return s
}

// beginLocked runs work as the tenant's job.
func (s *Service) beginLocked(t *tenant, work func() error) *job {
	j := &job{done: make(chan struct{})}
	if s.life.Err() != nil { // Run may no longer wait for it
		j.err = screens.ErrShutdown
		close(j.done)
		return j
	}
	t.job = j
	s.working.Go(func() {
		j.err = work()
		s.mu.Lock()
		defer s.mu.Unlock()
		t.job, t.reserved = nil, 0
		close(j.done)
	})
	return j
}

func (j *job) wait(ctx context.Context) error {
	select {
	case <-j.done:
		return j.err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// idleLocked returns the tenant that find picks, or nil, once no job runs on it. It lets go of the lock meanwhile.
func (s *Service) idleLocked(ctx context.Context, find func() *tenant) (*tenant, error) {
	for {
		t := find()
		if t == nil || t.job == nil {
			return t, nil
		}
		j := t.job
		s.mu.Unlock()
		_ = j.wait(ctx) // its outcome is for its own caller
		s.mu.Lock()
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
	}
}

// advance notes on disk, and then in memory, how far a screen has come. Only the tenant's job calls it.
func (s *Service) advance(t *tenant, to phase, cause string) error {
	next := t.record
	next.Phase, next.Cause = to, cause
	if err := next.write(s.set.Dir.Creation(t.name())); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	t.Phase, t.Cause = to, cause
	return nil
}

func refuse(status int, code, format string, args ...any) client.Error {
	return client.Error{Status: status, Code: code, Message: fmt.Sprintf(format, args...)}
}

func badRequest(format string, args ...any) client.Error {
	return refuse(http.StatusBadRequest, "bad_request", format, args...)
}
