package agent

import (
	"context"
	"sync"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/devtools/diary"
)

// notePatience ends the wait for an action that the bot keeps adding to.
const notePatience = diary.LongestGap + 250*time.Millisecond

// Diaries are those of the bot's open DevTools sessions.
type Diaries struct{ open sync.Map }

func (d *Diaries) add(one *diary.Diary) (remove func()) {
	d.open.Store(one, nil)
	return func() { d.open.Delete(one) }
}

// Await returns once the actions that have been answered are in the journal. A click is held back for a moment, as it
// may be half of a double click. Noting it at once would let a reader change what the journal says.
func (d *Diaries) Await(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, notePatience)
	defer cancel()
	for one := range d.open.Range {
		for _, noted := range one.(*diary.Diary).Answered() {
			select {
			case <-noted:
			case <-ctx.Done():
			}
		}
	}
}
