package notify

import (
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"slices"

	"github.com/screenrelay/screenrelay/app/internal/history/journal"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/atomicfile"
)

// A cursor is how far a webhook has come in a journal. It is owed the events after that, and the pending ones.
type cursor struct {
	After   uint64             `json:"after"`
	Pending []uint64           `json:"pending,omitempty"` // ascending
	Events  []client.EventType `json:"events"`            // so that a type which is added later brings no history with it
}

// openCursor moves the cursor at path to the journal's end, with all that is owed from before as pending. For a new webhook
// that is nothing. The journal may also have become shorter, by a power cut or by hand.
func openCursor(path string, j *journal.Journal, events []client.EventType, log *slog.Logger) cursor {
	var left cursor
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &left)
	}
	at := cursor{After: j.Last(), Events: events}
	if err == nil {
		for e, readErr := range j.Find(journal.Query{After: left.done(), Types: left.Events}) {
			if err = readErr; err == nil && left.owes(e) && slices.Contains(left.Events, e.Type) {
				at.Pending = append(at.Pending, e.Seq)
			}
		}
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		log.Warn("cannot tell how far a webhook had come, so it may miss earlier events", "err", err)
	}
	at.write(path, log)
	return at
}

// done returns the number up to which nothing is owed.
func (c cursor) done() uint64 {
	if len(c.Pending) > 0 {
		return c.Pending[0] - 1
	}
	return c.After
}

func (c cursor) owes(e client.Event) bool {
	_, pending := slices.BinarySearch(c.Pending, e.Seq)
	return pending || e.Seq > c.After
}

func (c cursor) write(path string, log *slog.Logger) {
	if err := atomicfile.ReplaceJSON(path, c); err != nil {
		log.Warn("cannot note how far a webhook has come, so a restart may repeat or miss events", "err", err)
	}
}
