// Package budget bounds the memory that callers' pictures take, from before they are made until they have been sent.
package budget

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/screenrelay/screenrelay/internal/wait"
)

const (
	// stallAfter is how long a call may hold pictures without progress, if others need the room.
	stallAfter = 5 * time.Second
	patience   = time.Minute
	checkEvery = time.Second
)

// ErrBusy is why a call that got no room, or lost it, has failed.
var ErrBusy = errors.New("the relay's memory for pictures is full")

var (
	errNoRoom  = fmt.Errorf("%w, and no room came free in %v; try again, or ask for fewer or smaller ones", ErrBusy, patience)
	errEvicted = fmt.Errorf("%w, and this call had held some unsent for over %v; take pictures at the end of a batch", ErrBusy, stallAfter)
)

// A Budget is a number of bytes that all calls share. One call at a time may overdraw it, since calls that each hold a
// picture and need another could otherwise wait for each other for ever.
type Budget struct {
	limit int64

	mu        sync.Mutex
	items     map[any]*item
	overdrawn *Account
	changed   wait.Signal
}

// An item is the outcome of a job, and of all with the same key.
type item struct {
	key     any
	size    int64 // the job's cost until it is made
	holders map[*Account]bool
	made    chan struct{} // closed once data is set
	data    []byte
}

// New returns a budget of limit bytes.
func New(limit int64) *Budget {
	return &Budget{limit: limit, items: map[any]*item{}}
}

// Spend runs work, which takes up to cost bytes and keeps few, once there is room.
func (b *Budget) Spend(ctx context.Context, cost int64, work func() error) (err error) {
	ctx, account := b.Open(ctx)
	defer account.Close()
	job := Job{Key: account, Cost: cost, Make: func() []byte { err = work(); return nil }}
	if _, noRoom := account.Hold(ctx, func() (Job, error) { return job, nil }); noRoom != nil {
		return noRoom
	}
	return err
}

// admitsLocked reports whether job fits, and whether by overdrawing, given only the accounts that counts accepts.
func (b *Budget) admitsLocked(a *Account, job Job, counts func(*Account) bool) (admits, overdrawing bool) {
	var used int64
	for _, it := range b.items {
		for holder := range it.holders {
			if holder != b.overdrawn && counts(holder) {
				if it.key == job.Key {
					return true, false
				}
				used += it.size
				break
			}
		}
	}
	// Calls for several pictures stop at a third, so that a single one finds room while they wait.
	first := len(a.items) == 0
	if a == b.overdrawn || used+job.Cost <= b.limit && (first || used <= b.limit/3) {
		return true, false
	}
	mayOverdraw := (!first || job.Cost > b.limit/2) && (b.overdrawn == nil || !counts(b.overdrawn))
	return mayOverdraw, mayOverdraw
}

func everyone(*Account) bool { return true }

// evictLocked ends stalled calls, the largest first, if that makes room for a's job and until it does.
func (b *Budget) evictLocked(a *Account, job Job) {
	if helps, _ := b.admitsLocked(a, job, func(other *Account) bool { return !other.evicted && !other.stalledLocked() }); !helps {
		return
	}
	for {
		var largest *Account
		for _, it := range b.items {
			for holder := range it.holders {
				if !holder.evicted && holder.stalledLocked() && (largest == nil || holder.sizeLocked() > largest.sizeLocked()) {
					largest = holder
				}
			}
		}
		if enough, _ := b.admitsLocked(a, job, func(other *Account) bool { return !other.evicted }); enough || largest == nil {
			return
		}
		largest.evicted = true
		largest.end(errEvicted)
	}
}
