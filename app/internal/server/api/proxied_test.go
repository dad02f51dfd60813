package api

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/screenrelay/screenrelay/client"
)

func TestTheDevToolsAddressHoldsBehindAProxy(t *testing.T) {
	const path = "/api/v1/screens/desk/cdp"
	for _, c := range []struct{ asked, forwarded, public, want string }{
		{"http://relay:6080", "", "", "ws://relay:6080"},
		{"https://[::1]:6080", "", "", "wss://[::1]:6080"},
		{"http://127.0.0.1:6080", "", "https://example.com/our%20bots/", "wss://example.com/our%20bots"},
		{"http://127.0.0.1:6080", "Proto=https,http Host=example.com:8443 Prefix=/bots", "", "wss://example.com:8443/bots"},
		{"http://127.0.0.1:6080", "Proto=https Host=inner", "http://example.com", "ws://example.com"},
	} {
		request := httptest.NewRequest(http.MethodGet, c.asked+path+"/json/version?token=T&dialog=keep", nil)
		request.SetPathValue("screen", "desk")
		for header := range strings.FieldsSeq(c.forwarded) {
			name, value, _ := strings.Cut(header, "=")
			request.Header.Set("X-Forwarded-"+name, value)
		}
		if got := sessionURL(request, c.public); got != c.want+path+"?token=T&dialog=keep" {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestALongWaitForHelpIsNeverQuiet(t *testing.T) {
	const pending = `{"id":"a","outcome":"pending","note":""}`
	for _, c := range []struct {
		endsAfter, takes time.Duration
		err              error
		want             string
	}{
		{time.Hour, 100 * time.Second, nil, "      " + pending},
		{40 * time.Second, 40 * time.Second, nil, `  {"id":"a","outcome":"done","note":""}`},
		{40 * time.Second, 40 * time.Second, errors.ErrUnsupported, "  " + pending},
		{time.Second, time.Second, errors.ErrUnsupported, ""},
	} {
		synctest.Test(t, func(t *testing.T) {
			answer, began := httptest.NewRecorder(), time.Now()
			err := answerHelp(answer, "", 100*time.Second, func(id string, timeout time.Duration) (client.HelpResult, error) {
				if id != "a" && time.Since(began) > 0 {
					t.Error("the wait would pass to a request that replaces the first")
				}
				if time.Sleep(min(timeout, c.endsAfter-time.Since(began))); time.Since(began) == c.endsAfter {
					return client.HelpResult{ID: "a", Outcome: client.Done}, c.err
				}
				return client.HelpResult{ID: "a", Outcome: client.Pending}, nil
			})
			got := strings.TrimSuffix(answer.Body.String(), "\n")
			if got != c.want || (err != nil) != (got == "") || answer.Flushed != (got != "") || time.Since(began) != c.takes {
				t.Errorf("%+v: got %q, %v after %v", c, got, err, time.Since(began))
			}
		})
	}
}
