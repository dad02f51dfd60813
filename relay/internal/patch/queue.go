package patch

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// A plan that waits this long for its turn shows that the processor, not any link, is what holds viewers up.
	overloadWait = 200 * time.Millisecond
	// overloadMemory is long enough for the viewers' rate estimates, which the overload has lowered, to recover.
	overloadMemory = 5 * time.Second
)

// A queue lets only as many plans be made at once as there are processors. Were hundreds runnable, the reader
// of the upstream would wait behind them all for each of its reads. The zero value is ready.
type queue struct {
	opened    sync.Once
	turns     chan struct{}
	overUntil atomic.Int64 // Unix nanoseconds
}

// enter waits for a turn, and returns when it began.
func (q *queue) enter() time.Time {
	q.opened.Do(func() { q.turns = make(chan struct{}, max(runtime.GOMAXPROCS(0), 2)) })
	arrived := time.Now()
	q.turns <- struct{}{}
	now := time.Now()
	if now.Sub(arrived) > overloadWait {
		q.overUntil.Store(now.Add(overloadMemory).UnixNano())
	}
	return now
}

func (q *queue) leave() { <-q.turns }

func (q *queue) overloaded() bool { return time.Now().UnixNano() < q.overUntil.Load() }
