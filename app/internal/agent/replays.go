package agent

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/relay"
)

// replayed lists prefixes of the events that Chromium resends to each new session, even from a takeover.
// Only the first three tell the time of day at which they happened.
var replayed = []string{
	`Runtime.consoleAPICalled"`, `Runtime.exceptionThrown"`, `Log.entryAdded"`,
	`Console.messageAdded"`, `Audits.issueAdded"`, `Media.`, `Network.reportingApiReport`,
}

// wrapper is the event that carries, as a string, each message of a session that is not flat.
const wrapper = `Target.receivedMessageFromTarget"`

// handedBackAt is zero if no human has ever held control.
func handedBackAt(lease relay.Lease) time.Time {
	if lease.Epoch == 0 {
		return time.Time{}
	}
	return lease.Since
}

// loggedBefore reports whether a message from the browser may be an entry of a page's logs from before a time.
func loggedBefore(message []byte, t time.Time) bool {
	method, isEvent := bytes.CutPrefix(message, []byte(`{"method":"`))
	is := func(start string) bool { return bytes.HasPrefix(method, []byte(start)) }
	if t.IsZero() || !isEvent || !is(wrapper) && !slices.ContainsFunc(replayed, is) {
		return false
	}
	var event struct {
		Params struct {
			Message   string
			Timestamp float64 // in milliseconds
			Entry     struct{ Timestamp float64 }
		}
	}
	_ = json.Unmarshal(message, &event) // one without a time counts as old
	if is(wrapper) {
		return loggedBefore([]byte(event.Params.Message), t)
	}
	return cmp.Or(event.Params.Timestamp, event.Params.Entry.Timestamp) < float64(t.UnixMilli())
}
