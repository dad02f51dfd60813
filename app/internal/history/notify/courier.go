package notify

import (
	"context"
	"log/slog"
	"time"

	"golang.org/x/time/rate"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/history/journal"
	"github.com/screenrelay/screenrelay/client"
)

// A courier takes one screen's events to one webhook. All its fields belong to the goroutine in run.
type courier struct {
	webhook *Webhook
	journal *journal.Journal
	path    string // of the cursor
	start   cursor // as the run began
	log     *slog.Logger
	*tally
	draining bool // no further event will come

	queue   queue
	read    uint64 // the last event that was queued or passed over
	unsaved bool   // the cursor on disk would repeat an event

	floodLog rate.Sometimes // a busy bot would fill the log with its dropped events
}

// An attempt is a delivery that has come back.
type attempt struct {
	*delivery
	failed *failure
}

// enqueue queues the events after the last one read that the webhook wants and has not had.
func (c *courier) enqueue() {
	now, last := time.Now(), c.journal.Last()
	for e, err := range c.journal.Find(journal.Query{After: c.read, Before: last + 1, Types: c.webhook.settings.Events}) {
		if err != nil {
			c.log.Error("cannot read the journal, so a webhook may miss events", "err", err)
			return
		}
		if c.read = e.Seq; !c.start.owes(e) {
			continue
		}
		if urgent(e.Type) && c.webhook.settings.Format != config.Standard {
			for _, outdated := range c.queue.waitingCalls() { // a person needs only the newest
				c.finish(outdated)
			}
		}
		c.queue.add(e, now)
		c.backlog.Add(1)
		if d := c.queue.excess(); d != nil {
			c.drop(d, overflow, "too many events wait for it")
		}
	}
	c.read = last
}

func (c *courier) run(ctx context.Context, link func(client.Event) Links) {
	back := make(chan attempt)
	for ctx.Err() == nil {
		added := c.journal.Added()
		c.enqueue()
		turn := c.dispatch(func(d *delivery) { back <- attempt{d, c.webhook.send(ctx, d.event, link(d.event))} })
		if c.unsaved { // after dispatch, so that no event waits for the disk
			c.save()
		}
		if c.draining && len(c.queue.deliveries) == 0 {
			return
		}
		select {
		case <-ctx.Done():
		case <-added:
		case <-turn:
		case a := <-back:
			c.settle(ctx, a)
		}
	}
	for range c.queue.sending() {
		c.settle(ctx, <-back)
	}
	c.enqueue() // so that the cursor passes what the webhook does not want
	c.save()
}

// dispatch starts the deliveries whose turn has come, and returns a channel that tells of the next turn.
func (c *courier) dispatch(send func(*delivery)) <-chan time.Time {
	for {
		switch d, at := c.queue.next(time.Now()); {
		case d == nil:
			return nil
		case time.Until(at) > 0:
			return time.After(time.Until(at))
		case time.Since(d.event.Time.Time) > giveUpAfter:
			c.drop(d, expired, "it was not delivered within a day")
		default:
			c.queue.begin(d)
			go send(d)
		}
	}
}

func (c *courier) settle(ctx context.Context, a attempt) {
	c.queue.end(a.delivery)
	switch {
	case a.failed == nil:
		c.delivered.Inc()
		c.finish(a.delivery)
		if a.failures > 0 {
			c.log.Info("a webhook has accepted an event at last", "type", a.event.Type, "seq", a.event.Seq, "attempts", a.failures+1)
		}
	case ctx.Err() != nil: // cut short, and left for the next run
	case a.failed.final:
		c.failed.Inc()
		c.drop(a.delivery, refused, a.failed.why)
	default:
		c.failed.Inc()
		if a.failures == 0 {
			c.log.Warn("a webhook has failed, and will be tried again", "type", a.event.Type, "seq", a.event.Seq, "err", a.failed.why)
		}
		c.queue.postpone(a.delivery, a.failed.retryAfter, time.Now())
	}
}

func (c *courier) drop(d *delivery, reason, why string) {
	tell := func() {
		c.log.Error("a webhook will not get an event", "type", d.event.Type, "seq", d.event.Seq, "err", why)
	}
	if journal.Routine(d.event.Type) {
		c.floodLog.Do(tell)
	} else {
		tell()
	}
	c.dropped(reason)
	c.finish(d)
}

func (c *courier) finish(d *delivery) {
	c.queue.remove(d)
	c.backlog.Add(-1)
	c.unsaved = true
}

func (c *courier) save() {
	at := cursor{After: c.read, Events: c.webhook.settings.Events}
	for _, d := range c.queue.deliveries {
		at.Pending = append(at.Pending, d.event.Seq)
	}
	at.write(c.path, c.log)
	c.unsaved = false
}
