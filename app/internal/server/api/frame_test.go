package api_test

import (
	"testing"

	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/client"
)

func TestFramesAndTimelinesOfAScreenThatDoesNotRecord(t *testing.T) {
	f := start(t)
	person := f.token(token.Watch)
	for _, path := range []string{
		"/frame", "/frame?at=", "/frame?at=03:12", "/timeline?since=today", "/timeline?buckets=0", "/timeline?buckets=2001",
		"/timeline?since=2026-01-02T00:00:00Z&until=2026-01-01T00:00:00Z",
	} {
		f.expect("400 bad_request", "GET "+desk+path, person, "")
	}
	for _, at := range []string{"0001-01-01T00:00:00Z", "2026-01-01T03:12:00+01:00", "9999-12-31T23:59:59.999Z"} {
		f.expect("404 not_recorded", "GET "+desk+"/frame?at="+at, person, "")
	}
	for _, query := range []string{"since=&until=", "since=0001-01-01T00:00:01Z&until=9999-12-31T23:59:59Z", "until=2001-01-01T00:00:00Z", "since=9000-01-01T00:00:00Z"} {
		line := call[client.Timeline](f, "GET "+desk+"/timeline?"+query, person, "")
		if line.Recording || len(line.Recorded) > 0 || len(line.Activity) != 500 || line.End.Before(line.Start.Time) {
			t.Errorf("for %s the timeline is %+v", query, line)
		}
	}
}
