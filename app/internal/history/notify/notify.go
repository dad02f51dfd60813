// Package notify tells webhooks of what the screens' journals gain, so that a person hears when a bot needs one.
package notify

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/screenrelay/screenrelay/app/internal/history/journal"
	"github.com/screenrelay/screenrelay/app/internal/series"
	"github.com/screenrelay/screenrelay/client"
)

// Why an event is never delivered.
const refused, expired, overflow = "refused", "expired", "overflow"

const cursorPrefix = "webhook-"

// Links are what a person who is told of an event can open.
type Links struct {
	URL  string
	Live string // the screen's page, where URL is a replay
}

// A Notifier is one screen's.
type Notifier struct {
	couriers []*courier
	tally    tally
}

// A tally counts for all of a screen's webhooks.
type tally struct {
	delivered, failed prometheus.Counter
	dropped           func(reason string)
	backlog           atomic.Int64
}

// Open marks where each new webhook begins, so call it before anything can add to the journal. The cursors are kept in dir.
func Open(webhooks []*Webhook, j *journal.Journal, dir string, log *slog.Logger) *Notifier {
	n := new(Notifier)
	var cursors []string
	for _, w := range webhooks {
		name := cursorPrefix + digest(w.settings.URL, w.settings.Format) + ".json"
		c := &courier{webhook: w, journal: j, path: filepath.Join(dir, name), log: log.With("webhook", w.Name), tally: &n.tally}
		c.start = openCursor(c.path, j, w.settings.Events, c.log)
		c.read, c.floodLog.Interval = c.start.done(), time.Minute
		n.couriers, cursors = append(n.couriers, c), append(cursors, name)
	}
	// A webhook that is configured again counts as new.
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if strings.HasPrefix(file.Name(), cursorPrefix) && !slices.Contains(cursors, file.Name()) {
			os.Remove(filepath.Join(dir, file.Name()))
		}
	}
	return n
}

// Measure declares the series. It must precede Run.
func (n *Notifier) Measure(metrics series.Set) {
	t := &n.tally
	t.delivered = metrics.Counter("webhook_deliveries_total", "Events that a webhook has accepted.")
	t.failed = metrics.Counter("webhook_failures_total", "Attempts that a webhook has refused or not answered.")
	t.dropped = metrics.Reasons("webhook_dropped_total", "Events that a webhook will never get.", refused, expired, overflow)
	metrics.Gauge("webhook_backlog", "Events that wait to be accepted by a webhook.", t.backlog.Load)
}

// Drain is Run for a journal that has had its last event. It returns as soon as nothing is owed.
func (n *Notifier) Drain(ctx context.Context) {
	for _, c := range n.couriers {
		c.draining = true
	}
	n.Run(ctx, func(client.Event) Links { return Links{} })
}

// Run delivers until ctx ends. It asks for an event's link at each attempt, since a help link is a secret, and ends.
func (n *Notifier) Run(ctx context.Context, link func(client.Event) Links) {
	var couriers sync.WaitGroup
	for _, c := range n.couriers {
		couriers.Go(func() { c.run(ctx, link) })
	}
	couriers.Wait()
}
