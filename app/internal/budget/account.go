package budget

import (
	"context"
	"time"
)

// An Account is what one call holds. It is for one goroutine.
type Account struct {
	budget *Budget
	end    context.CancelCauseFunc

	// Guarded by the budget's mu.
	items      []*item
	progressAt time.Time // zero while it is the relay that keeps the call waiting
	evicted    bool
}

// A Job makes a picture.
type Job struct {
	Key  any   // equal for jobs that make the same bytes
	Cost int64 // the most that Make takes, its result included
	Make func() []byte
	// Admitted, if set, is called once the job has room, even if an equal one makes its bytes.
	Admitted func()
}

// Open returns an account, and a context that ends with ErrBusy if the call stalls while others need its room.
func (b *Budget) Open(ctx context.Context) (context.Context, *Account) {
	ctx, end := context.WithCancelCause(ctx)
	return ctx, &Account{budget: b, end: end}
}

// Hold returns a job's bytes, which may be shared, and counts them until Close. After a wait for room it calls plan
// again, so that a waiting call pins nothing and gets a picture that is no older than the wait's end.
func (a *Account) Hold(ctx context.Context, plan func() (Job, error)) ([]byte, error) {
	a.setProgress(time.Time{})
	defer a.Progress()
	waiting, cancel := context.WithTimeoutCause(ctx, patience, errNoRoom)
	defer cancel()
	for {
		job, err := plan()
		if err != nil {
			return nil, err
		}
		if it, first := a.take(job); it != nil {
			if job.Admitted != nil {
				job.Admitted()
			}
			if first {
				a.budget.fill(it, job.Make())
			}
			<-it.made
			return it.data, nil
		}
		if err := a.awaitRoom(waiting, Job{Key: job.Key, Cost: job.Cost}); err != nil {
			return nil, err
		}
	}
}

// take returns nil if there is no room. The first to take an item makes it.
func (a *Account) take(job Job) (it *item, first bool) {
	b := a.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	admits, overdrawing := b.admitsLocked(a, job, everyone)
	if !admits {
		return nil, false
	}
	if overdrawing {
		b.overdrawn = a
	}
	it = b.items[job.Key]
	if first = it == nil; first {
		it = &item{key: job.Key, size: job.Cost, holders: map[*Account]bool{}, made: make(chan struct{})}
		b.items[job.Key] = it
	}
	if !it.holders[a] {
		it.holders[a], a.items = true, append(a.items, it)
	}
	return it, first
}

func (b *Budget) fill(it *item, data []byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	it.data, it.size = data, int64(cap(data))
	close(it.made)
	b.changed.Notify()
}

func (a *Account) awaitRoom(ctx context.Context, job Job) error {
	b := a.budget
	for check := time.Tick(checkEvery); ctx.Err() == nil; {
		b.mu.Lock()
		admits, _ := b.admitsLocked(a, job, everyone)
		changed := b.changed.Next()
		b.mu.Unlock()
		if admits {
			return nil
		}
		select {
		case <-ctx.Done():
		case <-changed:
		case <-check:
			b.mu.Lock()
			b.evictLocked(a, job)
			b.mu.Unlock()
		}
	}
	return context.Cause(ctx)
}

// Progress notes that the call is getting on, as when its client has taken some bytes.
func (a *Account) Progress() { a.setProgress(time.Now()) }

func (a *Account) setProgress(at time.Time) {
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	a.progressAt = at
}

func (a *Account) stalledLocked() bool {
	return !a.progressAt.IsZero() && time.Since(a.progressAt) >= stallAfter
}

func (a *Account) sizeLocked() (size int64) {
	for _, it := range a.items {
		size += it.size
	}
	return size
}

// Close gives back all that the call holds.
func (a *Account) Close() {
	a.end(nil)
	b := a.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, it := range a.items {
		if delete(it.holders, a); len(it.holders) == 0 {
			delete(b.items, it.key)
		}
	}
	if a.items = nil; b.overdrawn == a {
		b.overdrawn = nil
	}
	b.changed.Notify()
}
