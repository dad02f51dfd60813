package agent

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/relay"
)

// replayed begins the events that Chromium stores and sends again to each new session, a human's among them.
var replayed = [][]byte{
	[]byte(`{"method":"Runtime.consoleAPICalled"`), []byte(`{"method":"Runtime.exceptionThrown"`), []byte(`{"method":"Log.entryAdded"`),
}

// handedBackAt is zero if no human has ever held control.
func handedBackAt(lease relay.Lease) time.Time {
	if lease.Epoch == 0 {
		return time.Time{}
	}
	return lease.Since
}

// loggedBefore reports whether a message from the browser is an entry of a page's log from before a time.
func loggedBefore(message []byte, t time.Time) bool {
	if t.IsZero() || !slices.ContainsFunc(replayed, func(start []byte) bool { return bytes.HasPrefix(message, start) }) {
		return false
	}
	var event struct {
		Params struct {
			Timestamp float64 // in milliseconds
			Entry     struct{ Timestamp float64 }
		}
	}
	_ = json.Unmarshal(message, &event) // one without a time counts as old
	return cmp.Or(event.Params.Timestamp, event.Params.Entry.Timestamp) < float64(t.UnixMilli())
}
