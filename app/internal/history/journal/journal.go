// Package journal is the numbered record of what has happened on one screen. The audit log, webhooks and replay read from it.
package journal

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/wait"
)

const (
	// maxWaiting is how many events wait for a disk that is slow or full. It holds several of the largest batches of actions.
	maxWaiting = 4096
	// keptInMemory is how many written events can be read without the disk, and how many Recent returns.
	keptInMemory = 256
	// tendEvery is how often old events are erased, and a full disk is tried again, on a screen where nothing happens.
	tendEvery = 10 * time.Second
)

// A Journal is one screen's. It is safe for concurrent use.
type Journal struct {
	screen string
	log    *slog.Logger
	added  wait.Signal

	disk     sync.Mutex // held through I/O; taken before mu
	store    store
	counter  counter
	offered  uint64  // the last event that the disk has been offered. Readers see no later one, so a crash repeats no number
	tail     []entry // the newest that are written; appended to, never changed in place
	diskOnly uint64  // every event after this one is in tail or waiting, or lost
	// What has been logged: that writing fails, and that erasing does.
	failing, overgrown bool

	mu       sync.Mutex // never held through I/O
	last     uint64
	waiting  []entry
	recent   []client.Event // appended to, never changed in place
	dropped  int            // events that found no room in waiting, since that was last logged
	flushDue bool           // a goroutine is on its way to write
	closed   bool
}

// Open continues the journal in a screen's directory. It forgets nothing until Bound is called.
func Open(dir, screen string, log *slog.Logger) *Journal {
	j := &Journal{screen: screen, log: log, store: store{dir: dir}, counter: openCounter(dir)}
	j.report(j.store.survey())
	j.last = max(j.counter.value, j.store.last)
	j.offered, j.diskOnly = j.last, j.last
	for e, err := range j.Find(Query{Types: slices.DeleteFunc(client.EventTypes(), Routine), Backward: true}) {
		if err != nil || len(j.recent) == keptInMemory {
			break
		}
		j.recent = append(j.recent, e)
	}
	slices.Reverse(j.recent)
	return j
}

// Bound has the journal forget events beyond an age, and the oldest beyond a size in bytes. Zero sets no bound.
func (j *Journal) Bound(age time.Duration, size int64) {
	j.disk.Lock()
	defer j.disk.Unlock()
	j.store.age, j.store.limit = age, size
}

// Run erases what is out of bounds, and writes what a full disk has refused, until ctx ends.
func (j *Journal) Run(ctx context.Context) {
	for wait.For(ctx, j.tend()) == nil {
	}
}

func (j *Journal) tend() (pause time.Duration) {
	j.disk.Lock()
	defer j.disk.Unlock()
	err := j.store.prune()
	if err != nil && !j.overgrown {
		j.log.Error("cannot erase the journal's old events", "err", err)
	}
	j.overgrown = err != nil
	j.flushLocked()
	return max(time.Second, min(tendEvery, cmp.Or(j.store.span(), tendEvery)))
}

// Routine reports whether events of a type are the bot's everyday doings, which come in thousands.
func Routine(t client.EventType) bool {
	return t == client.ActionDone || t == client.Navigation || t == client.Download
}

// Add numbers and stores an event, and returns it so. One that the disk refuses can still be read, and is written later.
func (j *Journal) Add(e client.Event) client.Event {
	j.mu.Lock()
	e = j.enqueueLocked(e)
	j.mu.Unlock()
	j.flush()
	return e
}

// Note is Add for a caller that must not wait for the disk. Whoever reads afterwards finds the event all the same.
func (j *Journal) Note(e client.Event) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.closed {
		return
	}
	if j.enqueueLocked(e); !j.flushDue {
		j.flushDue = true
		go j.catchUp()
	}
}

// Close writes what waits. After it Note does nothing, since the directory may be erased, or be another journal's.
func (j *Journal) Close() {
	j.mu.Lock()
	j.closed = true
	j.mu.Unlock()
	j.flush()
}

func (j *Journal) enqueueLocked(e client.Event) client.Event {
	j.last++
	e.Seq, e.Time, e.Screen = j.last, client.TimeOf(time.Now()), j.screen
	boundTexts(&e)
	if j.waiting = append(j.waiting, entryOf(e)); len(j.waiting) > maxWaiting {
		spared := max(0, slices.IndexFunc(j.waiting, func(e entry) bool { return Routine(e.Type) }))
		j.waiting = slices.Delete(j.waiting, spared, spared+1)
		j.dropped++
	}
	if !Routine(e.Type) {
		j.recent = append(j.recent[max(0, len(j.recent)+1-keptInMemory):], e)
	}
	return e
}

func (j *Journal) flush() {
	j.disk.Lock()
	defer j.disk.Unlock()
	j.flushLocked()
}

func (j *Journal) catchUp() {
	j.disk.Lock()
	defer j.disk.Unlock()
	j.catchUpLocked()
}

// catchUpLocked leaves the disk alone unless there is an event that it has not been offered.
func (j *Journal) catchUpLocked() {
	j.mu.Lock()
	behind := j.last > j.offered
	j.flushDue = false
	j.mu.Unlock()
	if behind {
		j.flushLocked()
	}
}

func (j *Journal) flushLocked() {
	j.mu.Lock()
	batch, last := slices.Clone(j.waiting), j.last
	j.mu.Unlock()
	if last > j.offered {
		j.offered = last
		defer j.added.Notify()
	}
	if len(batch) == 0 {
		return
	}
	j.counter.raise(last)
	j.report(j.store.append(batch))

	stored := j.store.last
	j.tail = append(j.tail, batch[:countUpTo(batch, stored)]...)
	if excess := len(j.tail) - keptInMemory; excess > 0 {
		j.diskOnly, j.tail = j.tail[excess-1].Seq, j.tail[excess:]
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.waiting = slices.Delete(j.waiting, 0, countUpTo(j.waiting, stored))
}

// report logs a spell of failures once, and then what it has cost.
func (j *Journal) report(err error) {
	if err != nil && !j.failing {
		j.log.Error("cannot write the journal, so a restart would forget its newest events", "err", err)
	}
	if j.failing = err != nil; j.failing {
		return
	}
	j.mu.Lock()
	dropped := j.dropped
	j.dropped = 0
	j.mu.Unlock()
	if dropped > 0 {
		j.log.Warn("the journal lacks events that came while its disk was full or slow", "count", dropped)
	}
}

// Last returns the number of the newest event, even if that is forgotten, or 0.
func (j *Journal) Last() uint64 {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.last
}

// Recent returns the last few events that are not Routine, oldest first. The caller must not change them.
func (j *Journal) Recent() []client.Event {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.recent
}

// Added returns a channel that the next event closes. Call it before reading, so that no event falls between.
func (j *Journal) Added() <-chan struct{} { return j.added.Next() }
