package e2e

import (
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func request(t *testing.T, method, url, token, body string) (status int) {
	t.Helper()
	r, err := http.NewRequest(method, url, strings.NewReader(body))
	rig.Check(t, err)
	r.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(r)
	rig.Check(t, err)
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	rig.Check(t, err)
	return response.StatusCode
}

var seriesLine = regexp.MustCompile(`(?m)^screenrelay_\S+`)

func TestPrometheusWatchesALiveRelay(t *testing.T) {
	t.Parallel()
	relay := rig.StartDesktop(t, "--record", "--screen", "down=unix:none.sock")
	p := startPrometheus(t, relay)
	monitor, agent, ada := relay.Token("metrics"), relay.Token("agent"), relay.Token("control", "--name", "Ada")
	scrape := func() string { return string(relay.Get("/metrics", monitor)) }
	post := func(token, route, body string, want int) {
		t.Helper()
		if got := request(t, http.MethodPost, relay.URL+"/api/v1/screens/default/"+route, token, body); got != want {
			t.Fatalf("POST %s: %d, want %d", route, got, want)
		}
	}
	seriesAtFirst := seriesLine.FindAllString(scrape(), -1)
	rig.Start(t, relay.Command("screen", "exec", "default", "--", "xterm", "-e", "sh", "-c", "while date +%N; do sleep .2; done"))
	watcher := relay.Token("watch")
	connect(t, relay.RFBURL("default", watcher))
	connect(t, "unix:"+relay.ViewerSocket("default"))
	p.await(t, `screenrelay_viewers{screen="default"} == 2`)

	const press = `{"actions": [{"action": "type", "text": "a"}]}`
	post(agent, "actions", press, http.StatusOK)
	post(agent, "help", `{"reason": "a captcha"}`, http.StatusOK)
	p.await(t, `ALERTS{alertname="ScreenrelayHelpUnanswered",screen="default"}`)
	post(ada, "takeover", `{"reason": "solving it"}`, http.StatusOK)
	post(agent, "actions", press, http.StatusLocked)
	p.await(t, `ALERTS{alertname="ScreenrelayHolderGone",screen="default"}`)
	t.Run("the holder connects, types and leaves", func(t *testing.T) {
		holder := connect(t, relay.RFBURL("default", ada))
		rig.Check(t, holder.SendKey('b', true))
		rig.Check(t, holder.SendKey('b', false))
		p.await(t, `screenrelay_lease_holder_connected == 1`)
	})
	post(ada, "handback", `{}`, http.StatusOK)

	t.Run("the figures tell what happened", func(t *testing.T) {
		for _, fact := range []string{
			`ALERTS{alertname="ScreenrelayScreenStale",screen="down"}`,
			`screenrelay_lease_changes_total{kind="takeover"} == 1`,
			`screenrelay_lease_changes_total{kind="handback"} == 1`,
			`screenrelay_human_control_seconds_total > 0`,
			`screenrelay_agent_refused_total{reason="human_has_control"} == 1`,
			`screenrelay_disconnects_total{reason=~"closed|lost"} == 1`,
			`count(screenrelay_sent_bytes_total{transport=~"rfb_.*"} > 0) == 2`,
			`screenrelay_desktop_memory_bytes > 1e7`,
			`screenrelay_recording_bytes > 0`,
			`absent(ALERTS{screen="default",alertname!="ScreenrelaySlowDelivery"})`,
		} {
			p.await(t, fact)
		}
	})
	t.Run("every query of the dashboard has data", func(t *testing.T) {
		for _, query := range dashboardQueries(t, strings.TrimPrefix(relay.URL, "http://"), "default") {
			p.await(t, query)
		}
	})
	t.Run("every metric of the alerts exists", func(t *testing.T) {
		for _, name := range regexp.MustCompile(`screenrelay_\w+`).FindAllString(readFile(t, "../metrics/alerts.yaml"), -1) {
			p.await(t, name)
		}
	})
	t.Run("every metric is in the manual", func(t *testing.T) {
		manual := readFile(t, "../docs/metrics.md") + readFile(t, "../docs/analytics.md")
		for _, name := range regexp.MustCompile(`# TYPE screenrelay_(\w+)`).FindAllStringSubmatch(scrape(), -1) {
			if !regexp.MustCompile("`" + name[1] + "[`{]").MatchString(manual) {
				t.Errorf("%s is missing", name[1])
			}
		}
	})
	t.Run("viewers add no series", func(t *testing.T) {
		if series := seriesLine.FindAllString(scrape(), -1); !slices.Equal(series, seriesAtFirst) {
			t.Errorf("%d series became %d", len(seriesAtFirst), len(series))
		}
	})
	t.Run("promtool finds no fault", func(t *testing.T) {
		check := exec.Command("promtool", "check", "metrics")
		check.Stdin = strings.NewReader(scrape())
		rig.Output(t, check)
	})
	t.Run("the audit log has the takeover", func(t *testing.T) {
		const story = `^{.*"event":"takeover".*"name":"Ada".*"reason":"solving it".*}\n{.*"event":"end".*"how":"handed_back"}\n$`
		if log := readFile(t, filepath.Join(relay.StateDir, "screens/default/audit.jsonl")); !regexp.MustCompile(story).MatchString(log) {
			t.Errorf("it says:\n%s", log)
		}
	})
}

func TestProfilesAreOptIn(t *testing.T) {
	t.Parallel()
	for flag, want := range map[string]int{"--pprof=false": http.StatusNotFound, "--pprof": http.StatusOK} {
		relay, _ := serve(t, "unix:none.sock", flag)
		if got := request(t, http.MethodGet, relay.URL+"/debug/pprof/heap", relay.Token("metrics"), ""); got != want {
			t.Errorf("with %s: %d, want %d", flag, got, want)
		}
	}
}
