package e2e

import (
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

var seriesLine = regexp.MustCompile(`(?m)^screenrelay_\S+`)

func TestPrometheusWatchesALiveRelay(t *testing.T) {
	t.Parallel()
	relay := rig.StartDesktop(t, "--record", "--screen", "down=unix:none.sock")
	p := startPrometheus(t, relay)
	monitor, ada := relay.Token("metrics"), relay.Token("control", "--name", "Ada")
	bot, person := relay.Client(relay.Token("agent")).Screen("default"), relay.Client(ada).Screen("default")
	scrape := func() string { return string(relay.Get("/metrics", monitor)) }
	must := func(_ any, err error) { t.Helper(); rig.Check(t, err) }
	seriesAtFirst := seriesLine.FindAllString(scrape(), -1)
	rig.Start(t, relay.Command("screen", "exec", "default", "--", "xterm", "-e", "sh", "-c", "while date +%N; do sleep .2; done"))
	watcher := relay.Token("watch")
	connect(t, relay.RFBURL("default", watcher))
	connect(t, "unix:"+relay.ViewerSocket("default"))
	p.await(t, `screenrelay_viewers{screen="default"} == 2`)

	press := client.Batch{Actions: client.Actions{{Action: "type", Text: "a"}}}
	must(bot.Act(t.Context(), press))
	must(bot.AskForHelp(t.Context(), client.HelpRequest{Reason: "a captcha"}))
	p.await(t, `ALERTS{alertname="ScreenrelayHelpUnanswered",screen="default"}`)
	must(person.TakeOver(t.Context(), client.Takeover{Reason: "solving it"}))
	if _, err := bot.Act(t.Context(), press); rig.Refusal(err).Code != "human_has_control" {
		t.Fatalf("during the takeover the bot got %v", err)
	}
	p.await(t, `ALERTS{alertname="ScreenrelayHolderGone",screen="default"}`)
	t.Run("the holder connects, types and leaves", func(t *testing.T) {
		holder := connect(t, relay.RFBURL("default", ada))
		rig.Check(t, holder.SendKey('b', true))
		rig.Check(t, holder.SendKey('b', false))
		p.await(t, `screenrelay_lease_holder_connected == 1`)
	})
	must(person.HandBack(t.Context(), client.Handback{}))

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
	on, _ := serve(t, "unix:none.sock", "--pprof")
	on.Get("/debug/pprof/heap", on.Token("metrics"))
	off, _ := serve(t, "unix:none.sock", "--pprof=false")
	_, err := off.Client(off.Token("metrics")).Open(t.Context(), http.MethodGet, "/debug/pprof/heap", nil)
	if rig.Refusal(err).Status != http.StatusNotFound {
		t.Errorf("without --pprof: got %v, want 404", err)
	}
}
