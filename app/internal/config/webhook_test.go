package config

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/client"
)

func TestWebhooksFromTheFileAVariableOrFlags(t *testing.T) {
	usual := func(url string, format Format) Webhook {
		return Webhook{URL: url, Format: format, Events: []client.EventType{"help.requested", "help.renewed", "activity.stuck", "control.unattended"}}
	}
	check := func(got Config, want ...Webhook) {
		t.Helper()
		if !reflect.DeepEqual(got.Notify, want) {
			t.Errorf("got  %+v\nwant %+v", got.Notify, want)
		}
	}
	check(mustLoad(t, "--config", save(t, "notify: https://NTFY.sh/a")), usual("https://NTFY.sh/a", Ntfy))
	t.Setenv("SCREENRELAY_CONFIG", save(t, `
notify:
  - https://hooks.slack.com/services/T/B/x
  - url: https://discord.com/api/webhooks/1/x
  - {url: "https://ntfy.sh/raw", format: standard}
  - url: http://ntfy.lan/a
    format: Ntfy
    secret: whsec_c2VzYW1lIQ
    events: [help.*, screen.stale]
`))
	check(mustLoad(t), usual("https://hooks.slack.com/services/T/B/x", Slack), usual("https://discord.com/api/webhooks/1/x", Discord),
		usual("https://ntfy.sh/raw", Standard),
		Webhook{"http://ntfy.lan/a", "whsec_c2VzYW1lIQ==", []client.EventType{"help.requested", "help.renewed", "help.ended", "screen.stale"}, Ntfy})
	t.Setenv("SCREENRELAY_NOTIFY", "http://a/?tags=x,y\nhttp://b,https://ntfy.sh.example/c")
	check(mustLoad(t), usual("http://a/?tags=x,y", Standard), usual("http://b", Standard), usual("https://ntfy.sh.example/c", Standard))
	check(mustLoad(t, "--notify=http://c/x,y", "--notify=http://d"), usual("http://c/x,y", Standard), usual("http://d", Standard))
	check(mustLoad(t, "--notify="))
}

func TestAWildcardLeavesOutTheBotsSteps(t *testing.T) {
	events := mustLoad(t, "--config", save(t, `notify: [{url: "http://a", events: ["*", download]}]`)).Notify[0].Events
	for event, want := range map[client.EventType]bool{"action": false, "navigation": false, "download": true, "activity.stuck": true} {
		if slices.Contains(events, event) != want {
			t.Errorf("%s is sent: want %t", event, want)
		}
	}
}

func TestFaultsInWebhooksRepeatNoSecret(t *testing.T) {
	for items, want := range map[string]string{
		"- ntfy.sh/SECRET":                          "line 2: notify: webhook 1 needs a URL",
		"- http://a\n- http://b/%SECRET":            "line 3: notify: webhook 2 needs a URL",
		"- http://a/SECRET,http://b/SECRET":         "line 2: notify: webhook 1 has two URLs",
		"- http://a:99999/SECRET":                   "above 65535",
		"- https://ntfy.sh/?auth=SECRET":            "lacks its topic",
		"- http://a/SECRET\n- url: http://a/SECRET": "line 3: notify: webhook 2 repeats webhook 1",
		"- format: slack":                           "webhook 1 needs a URL",
		"- url: http://a\n  secret: my SECRET":      "line 3: secret: it is not whsec_ and then base64",
		"- url: http://a\n  secret: whsec_":         "line 3: secret: it is not",
		"- url: http://a\n  format: teams":          `line 3: format: "teams" is not`,
		"- url: http://a\n  events: [help.asked]":   `line 3: events: "help.asked" is none of [control.taken`,
		"- url: http://a\n  events: []":             "line 3: events: name at least one",
		"- url: http://a\n  token: SECRET":          `unknown key "token"; the keys here are events, format, secret, url`,
		"- http://a/SECRET:\n    format: slack":     "line 2: unknown key",
		"- [http://a/SECRET]":                       "line 2: expected lines",
	} {
		_, err := load(t, "--config", save(t, "notify:\n"+items))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%q: got %v, want %s", items, err, want)
		}
	}
}
