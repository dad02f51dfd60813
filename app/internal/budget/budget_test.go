package budget

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

const (
	limit      = 100
	cost, size = 40, 10
)

// callers make pictures that take a second each, and note the most bytes that were in use.
type callers struct {
	*Budget
	sync.WaitGroup
	made, peak atomic.Int64
}

func withCallers(t *testing.T, test func(*testing.T, *callers)) {
	synctest.Test(t, func(t *testing.T) {
		c := &callers{Budget: New(limit)}
		t.Cleanup(c.Wait)
		test(t, c)
	})
}

// call holds pictures, which are all different unless they have a key, and then sends them.
func (c *callers) call(ctx context.Context, pictures int, key any, send func(context.Context, *Account)) error {
	ctx, account := c.Open(ctx)
	defer account.Close()
	for range pictures {
		job := Job{Key: key, Cost: cost, Make: c.make}
		if key == nil {
			job.Key = new(int)
		}
		if _, err := account.Hold(ctx, func() (Job, error) { return job, nil }); err != nil {
			return err
		}
	}
	send(ctx, account)
	return context.Cause(ctx)
}

func (c *callers) make() []byte {
	c.mu.Lock()
	var used int64
	for _, it := range c.items {
		used += it.size
	}
	c.peak.Store(max(c.peak.Load(), used))
	c.mu.Unlock()
	c.made.Add(1)
	time.Sleep(time.Second)
	return make([]byte, size)
}

func quickly(context.Context, *Account)     {}
func never(ctx context.Context, _ *Account) { <-ctx.Done() }

func slowly(ctx context.Context, a *Account) {
	for ; ctx.Err() == nil; a.Progress() {
		time.Sleep(stallAfter / 2)
	}
}

func TestACrowdIsServedWithinTheLimit(t *testing.T) {
	for name, want := range map[string]struct {
		callers, pictures int
		key               any
		made, peak        int64
	}{
		"equal":     {50, 1, "same", 1, cost},
		"different": {50, 1, nil, 50, limit},
		"batches":   {5, 10, nil, 50, limit + 9*size + cost},
	} {
		withCallers(t, func(t *testing.T, c *callers) {
			for range want.callers {
				c.Go(func() {
					if err := c.call(t.Context(), want.pictures, want.key, quickly); err != nil {
						t.Errorf("%s: %v", name, err)
					}
				})
			}
			if c.Wait(); c.made.Load() != want.made || c.peak.Load() > want.peak || len(c.items) > 0 {
				t.Errorf("%s: %d made, in %d bytes, and %d left", name, c.made.Load(), c.peak.Load(), len(c.items))
			}
		})
	}
}

func TestWhoGivesWay(t *testing.T) {
	for name, want := range map[string]struct {
		hogs, theirs int
		send         func(context.Context, *Account)
		ours         int
		within       time.Duration
		err          error
		evicts       bool
	}{
		"stuck captures":            {7, 1, never, 1, stallAfter, nil, true},
		"stuck batches":             {2, 10, never, 10, 25 * time.Second, nil, true},
		"stuck, with room to spare": {2, 1, never, 1, time.Second, nil, false},
		"slow batches":              {2, 10, slowly, 1, time.Second, nil, false},
		"slow captures":             {7, 1, slowly, 1, patience, ErrBusy, false},
	} {
		withCallers(t, func(t *testing.T, c *callers) {
			var evicted atomic.Bool
			for range want.hogs {
				c.Go(func() {
					if errors.Is(c.call(t.Context(), want.theirs, nil, want.send), errEvicted) {
						evicted.Store(true)
					}
				})
			}
			time.Sleep(12 * time.Second)
			began := time.Now()
			err := c.call(t.Context(), want.ours, nil, quickly)
			if !errors.Is(err, want.err) || time.Since(began) > want.within || evicted.Load() != want.evicts {
				t.Errorf("%s: %v after %v, evicting: %v", name, err, time.Since(began), evicted.Load())
			}
		})
	}
}

func TestWorkLargerThanTheLimitRunsOneAtATime(t *testing.T) {
	withCallers(t, func(t *testing.T, c *callers) {
		for range 3 {
			c.Go(func() { _ = c.Spend(t.Context(), 2*limit, func() error { c.make(); return nil }) })
		}
		if c.Wait(); c.made.Load() != 3 || c.peak.Load() != 2*limit {
			t.Errorf("%d made, in %d bytes", c.made.Load(), c.peak.Load())
		}
	})
}
