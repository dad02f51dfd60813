package agent

import (
	"crypto/rand"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/screenrelay/screenrelay/client"
)

// runGap is the pause after which actions that name no run begin a new one.
const runGap = 2 * time.Minute

// Runs groups the bot's actions into stretches of work.
type Runs struct {
	actions prometheus.Counter
	onNew   func()

	mu      sync.Mutex
	id      string // empty until the bot has acted
	actedAt time.Time
}

// Latest returns the run of the bot's last action.
func (r *Runs) Latest() client.Run {
	r.mu.Lock()
	defer r.mu.Unlock()
	return client.Run{ID: r.id, ActedAt: client.TimeOf(r.actedAt)}
}

// current returns the run that an action which names none would continue, if any.
func (r *Runs) current() string {
	if run := r.Latest(); time.Since(run.ActedAt.Time) < runGap {
		return run.ID
	}
	return ""
}

// note counts an action, as part of the run named, if any.
func (r *Runs) note(id string) {
	r.actions.Inc()
	r.mu.Lock()
	defer r.mu.Unlock()
	if id == "" && time.Since(r.actedAt) >= runGap {
		id = rand.Text()
	}
	if r.actedAt = time.Now(); id != "" && id != r.id {
		r.id = id
		r.onNew()
	}
}
