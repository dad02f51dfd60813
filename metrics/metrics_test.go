package metrics_test

import (
	"os/exec"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/metrics"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/transports"
)

func TestAlertRules(t *testing.T) {
	rig.Output(t, exec.Command("promtool", "test", "rules", "alerts_test.yaml"))
}

func TestSeriesGoWithTheirScreen(t *testing.T) {
	source, err := transports.ParseSource("unix:no-server.sock")
	rig.Check(t, err)
	collector := metrics.NewCollector()
	open := func(name string) *relay.Screen {
		screen, err := collector.Open(relay.Config{Name: name, Dial: source.Dial})
		rig.Check(t, err)
		t.Cleanup(func() { _ = screen.Close() })
		collector.Registerer(screen).MustRegister(prometheus.NewGauge(prometheus.GaugeOpts{Name: "added"}))
		return screen
	}
	open("stays")
	each := testutil.CollectAndCount(collector)
	for range 2 { // the name is free again
		goes := open("goes")
		if all, added := testutil.CollectAndCount(collector), testutil.CollectAndCount(collector, "screenrelay_added"); all != 2*each || added != 2 {
			t.Errorf("two screens have %d series, %d of them added; one has %d", all, added, each)
		}
		collector.Remove(goes)
		if left := testutil.CollectAndCount(collector); left != each {
			t.Errorf("%d series are left, want %d", left, each)
		}
	}
	if _, err := collector.Open(relay.Config{Name: "stays", Dial: source.Dial}); err == nil {
		t.Error("a second screen of one name was opened, which would fail every scrape")
	}
}

func TestAnEdgeReportsNoActivity(t *testing.T) {
	source, err := transports.ParseSource("unix:no-server.sock")
	rig.Check(t, err)
	collector := metrics.NewCollector()
	for name, edge := range map[string]bool{"origin": false, "edge": true} {
		screen, err := collector.Open(relay.Config{Name: name, Dial: source.Dial, Edge: edge})
		rig.Check(t, err)
		t.Cleanup(func() { _ = screen.Close() })
	}
	if got := testutil.CollectAndCount(collector, "screenrelay_screen_idle_seconds"); got != 1 {
		t.Errorf("an origin and an edge have %d series of idle time", got)
	}
}
