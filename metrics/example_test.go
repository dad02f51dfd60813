package metrics_test

import (
	"fmt"
	"log"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/prometheus/common/expfmt"

	"github.com/screenrelay/screenrelay/metrics"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/transports"
)

func Example() {
	collector := metrics.NewCollector()
	prometheus.MustRegister(collector) // promhttp.Handler now serves it

	source, err := transports.ParseSource("unix:no-server.sock")
	if err != nil {
		log.Fatal(err)
	}
	screen, err := collector.Open(relay.Config{Name: "desk", Dial: source.Dial})
	if err != nil {
		log.Fatal(err)
	}
	defer screen.Close()

	text, _ := testutil.CollectAndFormat(collector, expfmt.TypeTextPlain, "screenrelay_screen_stale")
	fmt.Print(string(text))
	collector.Remove(screen)
	fmt.Println(testutil.CollectAndCount(collector), "series remain")
	// Output:
	// # HELP screenrelay_screen_stale 1 while the picture is not live: the server is silent or not connected.
	// # TYPE screenrelay_screen_stale gauge
	// screenrelay_screen_stale{screen="desk"} 1
	// 0 series remain
}
