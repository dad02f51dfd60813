package agent

import (
	"errors"
	"testing"

	"github.com/screenrelay/screenrelay/relay"
)

func TestAnAddressIsTakenAsAPersonMeansIt(t *testing.T) {
	const refused = ""
	for typed, want := range map[string]string{
		"example.com":                  "http://example.com",
		" localhost:3000/a b?c=100%\n": "http://localhost:3000/a b?c=100%",
		"[::1]:80":                     "http://[::1]:80",
		"//bücher.example/x:y":         "http://bücher.example/x:y",
		"example.com?next=https://b":   "http://example.com?next=https://b",
		"HTTPS://u:p@example.com":      "HTTPS://u:p@example.com",
		"about:blank":                  "about:blank",
		"data:text/html,hi":            "data:text/html,hi",

		"javascript:alert(1)": refused, " JavaScript:0+1": refused, "java\nscript:alert(1)": refused, "file:///etc/passwd": refused,
		"/etc/passwd": refused, "view-source:file:///": refused, "chrome://quit": refused, "about:crash": refused, "mailto:a@example.com": refused,
		"two words": refused, "https://": refused, " ": refused,
	} {
		if got, err := pageAddress(typed); got != want || errors.Is(err, relay.ErrBadInput) != (want == refused) {
			t.Errorf("%q: got %q, %v; want %q", typed, got, err, want)
		}
	}
}
